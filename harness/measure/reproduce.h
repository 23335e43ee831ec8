/* Checking a kernel on the examples that its suite names. */
#pragma once

#include "harness/measure/subject.h"

/* Builds and calls the kernel at the sizes of each example. A case that is at the very sizes of one is built anew, to
 * be timed on that example. */
bool reproduce_examples(struct arena *arena, struct subject *subject, struct lab *lab, struct error *err);
