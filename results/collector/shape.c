#include "results/collector/parts.h"

/* What jansson allocates, with malloc's overhead and the room that its tables keep. Text is copied as it is parsed and
 * as it is stored. */
enum { PER_OBJECT = 256, PER_ARRAY = 192, PER_MEMBER = 112, PER_VALUE = 56, PER_STRING = 48, PER_BYTE = 3 };

struct shape body_measure(const char *text, size_t length) {
    struct shape shape = {.memory = length * PER_BYTE};
    size_t depth = 0;
    bool quoted = false;
    for (size_t at = 0; at < length; at++) {
        char next = text[at];
        if (quoted) {
            at += next == '\\';
            quoted = next != '"';
        } else if (next == '"') {
            quoted = true;
            shape.memory += PER_STRING;
        } else if (next == '{' || next == '[') {
            shape.memory += next == '{' ? PER_OBJECT : PER_ARRAY;
            if (++depth > shape.depth) shape.depth = depth;
        } else if (next == '}' || next == ']') {
            depth -= depth > 0;
        } else if (next == ',' || next == ':') {
            shape.memory += next == ',' ? PER_VALUE : PER_MEMBER;
        }
    }
    return shape;
}
