/* A buffer's content from a NumPy .npy file or from raw little-endian elements. */
#pragma once

#include "harness/suite/suite.h"

/* Fails with ERR_FAILED unless the file has the argument's type and shape. */
bool array_file_read(struct arena *arena, void **elements, const struct arg *arg, const char *path, struct error *err);
/* The same for bytes in memory: gives the offset at which the elements start. */
bool array_file_locate(struct arena *arena, size_t *offset, const struct arg *arg, const char *data, size_t length,
                       struct error *err);
