/* Which buffers of a kernel are its outputs, where nothing says so. Trial calls in a worker show it. */
#pragma once

#include "harness/measure/subject.h"

/* Gives a role for each argument of a case whose roles are unknown. The answer is kept in the build cache. */
bool roles_find(enum role roles[MOST_ARGS + 1], struct lab *lab, const struct origin *origin,
                const struct bench_case *bench, struct error *err);

/* The function's signature and the roles that were found, as text to keep with its build. NULL if none was found. */
const char *roles_describe(struct arena *arena, const struct function *function);

struct earlier_roles {
    const char *text;            /* from roles_describe() */
    const char *commit, *accept; /* of that build and of its check; each may be NULL */
};

/* Fails with ERR_WRONG if the earlier build had the same signature and other roles, unless the suite has accepted new
 * outputs since. Such a kernel would otherwise pass for a new workload, and be neither paired nor checked. */
bool roles_check_unchanged(const struct subject *subject, struct earlier_roles earlier, struct error *err);
