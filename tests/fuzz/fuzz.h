/* A fuzz target gives any bytes to some of the parsers, and ends the program if what they do is wrong. To add one,
 * write targets/NAME.c, name it below, and put its seeds in inputs/NAME/. */
#pragma once

#include "base/text.h"

#define FUZZ_TARGETS(X)                                                                                                \
    X(binary)                                                                                                          \
    X(examples)                                                                                                        \
    X(hat) X(import) X(lab) X(library) X(notation) X(printed) X(relax) X(settings) X(store) X(suite) X(tensor) X(trace)

/* `data` has a NUL after it, as a file that was read has. Returns whether a parser took it. */
typedef bool fuzz_target(struct arena *arena, const char *data, size_t length);

#define FUZZ_DECLARE(name) fuzz_target fuzz_##name;
FUZZ_TARGETS(FUZZ_DECLARE)

/* NULL if there is none of that name. */
fuzz_target *fuzz_find(const char *name);
bool fuzz_run(fuzz_target *target, const void *data, size_t length);

/* For the targets. */

_Noreturn void fuzz_broken(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
#define require(condition) ((condition) ? (void)0 : fuzz_broken(__FILE__, __LINE__, "not true: %s", #condition))
#define require_ok(call, err) ((call) ? (void)0 : fuzz_broken(__FILE__, __LINE__, "%s: %s", #call, (err)->cause))
#define require_same(a, b) fuzz_require_same(__FILE__, __LINE__, a, b)
void fuzz_require_same(const char *file, int line, const char *a, const char *b);
/* Bad input must be refused with a reason, and with the kind of error that the parser promises. Returns false. */
bool fuzz_refused(const struct error *err, enum error_kind kind);

/* A folder that is removed when the program exits. */
const char *fuzz_folder(void);
/* Writes a file there, and gives its path. */
const char *fuzz_file(struct arena *arena, const char *name, const char *data, size_t length);
/* The suite that the text describes, which must be valid. */
struct suite *fuzz_suite_of(struct arena *arena, const char *text);
/* What the rest of the harness takes for granted of a case that was read. */
struct bench_case;
void fuzz_require_sound_case(const struct bench_case *bench);
/* An empty store, which the arena closes. Those that are open at once need different names. */
struct store *fuzz_empty_store(struct arena *arena, const char *name);
