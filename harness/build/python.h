/* What a Python generator really imported and read, reported by sitecustomize.py from inside it. */
#pragma once

#include "harness/build/cache.h"

/* Gives the folder that holds the hook. */
bool python_install_hook(struct cache *cache, const char **folder, struct error *err);
/* Has any Python that the command starts load the hook. */
void python_trace(const struct making *making, struct command *command, const char *folder);
/* Adds what was reported to the inputs, and each package's version and path to `toolchain`. */
bool python_collect(struct making *making, json_t *toolchain, const struct command *command, struct error *err);
