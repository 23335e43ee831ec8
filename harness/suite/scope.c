#include "harness/suite/scope.h"

#include "base/clock.h"
#include "harness/suite/kind.h"
#include "harness/suite/template.h"
#include "results/runfile/read.h"

#include <ctype.h>
#include <math.h>

const struct toml_node *scope_get(const struct scope *scope, const char *key) {
    const struct toml_node *own = toml_get(scope->kernel, key);
    const struct toml_node *shared = own ? NULL : toml_get(scope->top, key);
    return shared && (!scope->kind || kind_takes(scope->kinds, scope->kind, key)) ? shared : own;
}

const struct param *point_find(struct point point, const char *name) {
    for (size_t i = 0; i < point.count; i++)
        if (text_equal(point.params[i].name, name)) return &point.params[i];
    return NULL;
}

struct param scope_param(const struct scope *scope, const char *name) {
    const struct param *param = point_find(scope->point, name);
    if (!param) return (struct param){0};
    if (param->is_number || !text_equal(name, "threads")) return *param;
    return param_of_number(scope->arena, param->name, scope->cores);
}

bool read_plain(const char **text, const struct toml_node *node, struct error *err) {
    if (!node) return true;
    if (!toml_expect(node, TOML_STRING, err)) return false;
    if (!node->text[strspn(node->text, " ")]) return toml_fail(err, node, "%s is empty", node->key);
    for (const char *c = node->text; *c; c++)
        if (iscntrl((unsigned char)*c)) return toml_fail(err, node, "%s holds a control character", node->key);
    *text = node->text;
    return true;
}

bool read_name(const char **name, const struct toml_node *node, struct error *err) {
    return !node ||
           (read_plain(name, node, err) && (run_check_name(*name, "a name", err) || toml_fail_here(err, node)));
}

bool read_text(const struct scope *scope, const char **text, const struct toml_node *node, struct error *err) {
    if (!node) return true;
    if (!toml_expect(node, TOML_STRING, err)) return false;
    return template_expand(scope, text, node->text, false, err) || toml_fail_here(err, node);
}

bool read_texts(const struct scope *scope, struct strings *list, const struct toml_node *node, struct error *err) {
    if (node) *list = (struct strings){0};
    for (size_t i = 0; i < toml_list_count(node); i++) {
        const struct toml_node *item = toml_list_item(node, i);
        if (!toml_expect(item, TOML_STRING, err)) return false;
        if (!template_expand_word(scope, list, item->text, err)) return toml_fail_here(err, item);
    }
    return true;
}

bool read_number(const struct scope *scope, long double *number, const struct toml_node *node, struct error *err) {
    if (!node) return true;
    if (node->type == TOML_STRING)
        return expression_evaluate(scope, number, node->text, err) || toml_fail_here(err, node);
    if (!toml_expect(node, TOML_NUMBER, err)) return false;
    *number = node->number;
    return isfinite(*number) || toml_fail(err, node, "%s is not a finite number", node->key);
}

bool read_amount(const struct scope *scope, double *amount, const struct toml_node *node, struct error *err) {
    long double number = 0;
    if (!node) return true;
    if (!read_number(scope, &number, node, err)) return false;
    if (number < 0 || number > 1e30)
        return toml_fail(err, node, "%s is %Lg, not between 0 and 1e30", node->key, number);
    *amount = (double)number;
    return true;
}

bool read_duration(double *seconds, const struct toml_node *node, struct error *err) {
    if (!node) return true;
    if (node->type == TOML_NUMBER) {
        toml_set_error(err, node, "%s needs a unit", node->key);
        return fail_hint(err, "write %s = \"%Lgs\"", node->key, node->number);
    }
    if (!toml_expect(node, TOML_STRING, err)) return false;
    return clock_parse_duration(seconds, node->text, err) || toml_fail_here(err, node);
}
