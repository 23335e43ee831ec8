/* The commit that a branch is judged against. */
#pragma once

#include "base/text.h"

/* The full id of the merge base of two revisions as a user typed them. Having none is ERR_INPUT. */
bool merge_base_find(struct arena *arena, const char **id, const char *root, const char *target, const char *head,
                     struct error *err);
