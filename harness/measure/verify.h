/* Checking what a kernel left in its buffers. */
#pragma once

#include "harness/measure/pages.h"

/* Fails with ERR_WRONG if a fence or an input changed. Leaves out borrowed buffers, unless `all`. */
bool verify_untouched(const struct pages *pages, const struct dataset *data, bool all, struct error *err);
/* Fails with ERR_WRONG if an output was not written or is not as expected. If a fence or an input changed too, the
 * error tells of that. `round` is that of the last pages_poison(). */
bool verify_outputs(const struct pages *pages, struct dataset *data, unsigned round, struct error *err);
/* Takes what a reference left in the pages as the expected outputs. */
bool verify_learn(const struct pages *pages, struct dataset *data, struct error *err);
