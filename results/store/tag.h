/* A tag is a 64-bit hash that stands in a stored result for a text or some JSON, to keep results small. Tags are part
 * of the stored format: the same input must give the same tag in every version. */
#pragma once

#include "results/runfile/provenance.h"

#include <stdint.h>

/* 0 for NULL. */
int64_t tag_of(const char *text);
/* Whatever the order of its members. 0 for NULL or an empty object. */
int64_t tag_of_json(const json_t *value);

/* The parts of an environment and a placement that bear on speed and stay put from one boot to the next. */
json_t *setting_json(struct arena *arena, const json_t *environment, const struct run_placement *placed);
/* Of the processor alone. Times from two kinds of processor are never compared. */
int64_t hardware_tag(const json_t *environment);
/* Of the parts of an artifact that say which code ran. 0 without a hash. */
int64_t code_tag(const struct artifact *artifact);
/* Of the code that the kernel reaches, its layout and its environment. 0 unless both of the kernel's hashes are known.
 */
int64_t kernel_tag(const struct artifact *artifact);

/* The part of a case's id that names its suite, with the slash. All ids without a slash are of one suite, "/". */
const char *suite_of(struct arena *arena, const char *case_id);
