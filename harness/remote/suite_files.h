/* The files that a suite needs beside those of a commit. All paths are absolute. */
#pragma once

#include "base/text.h"

/* Appends the files that any text in the suite's file names by a relative path, or from `repo` if that is not NULL, at
 * any value of its parameters. A folder stands for its files, other than those under `except`. */
bool suite_named_files(struct arena *arena, struct strings *files, const char *suite_path, const char *repo,
                       const char *except, struct error *err);
