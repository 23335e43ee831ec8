/* Arithmetic over a case's parameters, such as "2 * n^3". */
#pragma once

#include "harness/suite/scope.h"

/* The result is finite. Fails with ERR_INPUT. */
bool expression_evaluate(const struct scope *scope, long double *result, const char *text, struct error *err);
