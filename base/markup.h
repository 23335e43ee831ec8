/* Users' text inside XML, HTML and Markdown, where it must stay text. */
#pragma once

#include "base/text.h"

/* For the content of an element or a quoted attribute, in XML or HTML. Drops what XML cannot hold. */
const char *markup_text(struct arena *arena, const char *text);
/* A Markdown code span on one line, in which a forge sees no link, mention or tag. Long text is cut. */
const char *markup_code(struct arena *arena, const char *text);
/* The same, cut only beyond `limit` bytes. */
const char *markup_code_up_to(struct arena *arena, const char *text, size_t limit);
/* A fenced Markdown block, with its final newline. */
const char *markup_block(struct arena *arena, const char *language, const char *text);
/* Clean text of at most `limit` bytes, and an ellipsis if more was there. */
char *markup_shorten(struct arena *arena, const char *text, size_t limit);
