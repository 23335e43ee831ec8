#include "base/markup.h"

enum { LONGEST_SPAN = 300 };

const char *markup_text(struct arena *arena, const char *text) {
    struct text out = {0};
    for (const char *at = text_clean(arena, text); *at; at++) {
        if (text_starts(at, "\xef\xbf\xbe") || text_starts(at, "\xef\xbf\xbf"))
            at += 2;
        else if (strchr("&<>\"'", *at))
            text_printf(&out, "&#%d;", *at);
        else
            text_append(&out, at, 1);
    }
    return text_finish(&out, arena);
}

char *markup_shorten(struct arena *arena, const char *text, size_t limit) {
    char *clean = text_clean(arena, text);
    if (strlen(clean) <= limit) return clean;
    while (limit && (clean[limit] & 0xc0) == 0x80) limit--;
    return arena_printf(arena, "%.*s…", (int)limit, clean);
}

/* More backticks than the text has in a row, so that it cannot end its own quotation. */
static const char *fence_for(struct arena *arena, const char *text, size_t length) {
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        if (strspn(at, "`") >= length) length = strspn(at, "`") + 1;
    return memset(arena_alloc(arena, length + 1, 1), '`', length);
}

const char *markup_code(struct arena *arena, const char *text) {
    return markup_code_up_to(arena, text, LONGEST_SPAN);
}

const char *markup_code_up_to(struct arena *arena, const char *text, size_t limit) {
    const char *line = strings_join(arena, strings_split(arena, markup_shorten(arena, text, limit), "\n"), " ");
    const char *fence = fence_for(arena, line, 1), *pad = fence[1] || !*line ? " " : "";
    return arena_printf(arena, "%s%s%s%s%s", fence, pad, line, pad, fence);
}

/* Markdown drops the indent again. It keeps GitLab from taking a line that starts with "/" for a command. */
const char *markup_block(struct arena *arena, const char *language, const char *text) {
    const char *clean = text_trim(text_clean(arena, text)), *fence = fence_for(arena, clean, 3);
    struct text out = {0};
    text_printf(&out, " %s%s\n ", fence, language);
    for (const char *at = clean; *at; at++) text_append(&out, *at == '\n' ? "\n " : at, *at == '\n' ? 2 : 1);
    text_printf(&out, "\n %s\n", fence);
    return text_finish(&out, arena);
}
