/* Between a buffer's dense, row-major elements and its place in the pages, where it may have strides. */
#pragma once

#include "harness/worker/arg.h"

/* None of these touches the gaps between the strides. */

void strided_scatter(const struct arg *arg, char *place, const void *elements);
void strided_gather(const struct arg *arg, void *elements, const char *place);
/* Sets each byte of each element. */
void strided_set(const struct arg *arg, char *place, unsigned char byte);
