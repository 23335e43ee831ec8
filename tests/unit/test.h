/* Include this after the project's headers. cmocka's fail() gives way to the project's; use fail_msg(). */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma push_macro("fail")
#undef fail
#include <cmocka.h>
#undef fail
#pragma pop_macro("fail")

/* The abort() is never reached. It tells the static analyser that the test ends here. */
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Asserts that a call succeeded, and shows its error if not. */
#define assert_ok(call, err) ((call) ? (void)0 : fail_msg("%s: %s", #call, (err)->cause))

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}
