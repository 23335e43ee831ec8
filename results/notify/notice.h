/* The wording of changes for the feed and the webhook. A notice is the changes of one group, worst first, so that
 * a commit which slows 500 cases makes one message. */
#pragma once

#include "results/changes/changes.h"

/* Escapes text that came from a user, such as a case's id, for the format of the message. */
typedef const char *notice_quote(struct arena *arena, const char *text);

/* Leaves out provisional changes, since a message cannot be taken back, and those that are layout only, since
 * nobody has to act on them. */
struct changes *notices_of(struct arena *arena, size_t *count, struct changes changes);
/* As "blas: blas/scale 12% slower, and 2 more, at 1a2b3c4d5e6f (Tile the loop)". */
const char *notice_title(struct arena *arena, struct changes notice, notice_quote *quote);
/* A line for each of the first `most` changes, and one that counts the rest. `quote_cause` is for the cause,
 * which is much longer than a name. */
struct strings notice_lines(struct arena *arena, struct changes notice, size_t most, notice_quote *quote,
                            notice_quote *quote_cause);
