#include "harness/build/tools.h"

#include <ctype.h>

/* `escapes` lists the characters that a backslash keeps; NULL means all. */
static struct strings split(struct arena *arena, const char *text, const char *escapes) {
    struct strings words = {0};
    struct text word = {0};
    for (; *text; text++) {
        if (*text == '\\' && text[1] == '\n') continue;
        bool escaped = text[1] && ((*text == '\\' && (!escapes || strchr(escapes, text[1]))) ||
                                   (escapes && *text == '$' && text[1] == '$'));
        text += escaped;
        if (escaped || !isspace((unsigned char)*text))
            text_append(&word, text, 1);
        else if (word.length)
            strings_push(arena, &words, text_finish(&word, arena));
    }
    if (word.length) strings_push(arena, &words, text_finish(&word, arena));
    return words;
}

struct strings words_split(struct arena *arena, const char *text) {
    return split(arena, text, NULL);
}

struct strings words_split_rule(struct arena *arena, const char *text) {
    const char *colon = strstr(text, ".o:");
    return split(arena, colon ? colon + strlen(".o:") : "", " \t#");
}
