#include "base/toml_tree.h"

#include <string_view>

#include <toml++/toml.h>

namespace {

const char *copy_text(toml_builder &builder, std::string_view text) {
    auto *copy = static_cast<char *>(builder.allocate(builder.context, text.size() + 1, 1));
    text.copy(copy, text.size());
    return copy;
}

// C would take a NUL for the end of the text, and silently use less than was written.
const char *copy_whole(toml_builder &builder, std::string_view text, const toml::node &place) {
    if (text.find('\0') != std::string_view::npos)
        throw toml::parse_error("a NUL character is not allowed", place.source());
    return copy_text(builder, text);
}

toml_node *make_items(toml_builder &builder, toml_node &node, toml_type type, size_t count) {
    node.type = type;
    node.count = count;
    node.items = static_cast<toml_node *>(builder.allocate(builder.context, count, sizeof(toml_node)));
    return node.items;
}

void convert(toml_builder &builder, toml_node &node, const char *key, const toml::node &from) {
    node.line = from.source().begin.line;
    node.origin = builder.origin;
    node.key = key;
    if (const auto *table = from.as_table()) {
        toml_node *item = make_items(builder, node, TOML_TABLE, table->size());
        for (const auto &[name, value] : *table) convert(builder, *item++, copy_whole(builder, name, value), value);
    } else if (const auto *array = from.as_array()) {
        toml_node *item = make_items(builder, node, TOML_ARRAY, array->size());
        for (const auto &value : *array) convert(builder, *item++, key, value);
    } else if (const auto *text = from.as_string()) {
        node.type = TOML_STRING;
        node.text = copy_whole(builder, text->get(), from);
    } else if (const auto *integer = from.as_integer()) {
        node.type = TOML_NUMBER;
        node.number = static_cast<long double>(integer->get());
    } else if (const auto *real = from.as_floating_point()) {
        node.type = TOML_NUMBER;
        node.number = real->get();
    } else if (const auto *boolean = from.as_boolean()) {
        node.type = TOML_BOOLEAN;
        node.number = boolean->get() ? 1 : 0;
    } else {
        node.type = TOML_DATE;
    }
}

} // namespace

bool toml_build_tree(toml_builder *builder, toml_node *root, const char *data, size_t length) {
    try {
        convert(*builder, *root, "the file", toml::parse(std::string_view(data, length)));
        return true;
    } catch (const toml::parse_error &problem) {
        builder->problem = copy_text(*builder, problem.description());
        builder->problem_line = problem.source().begin.line;
        return false;
    }
}
