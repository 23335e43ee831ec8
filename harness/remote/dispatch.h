/* --on: a command that registered machines carry out, all at once. Their runs are stored, reported and uploaded here.
 */
#pragma once

#include "harness/jobs/compare.h"
#include "targets/registry.h"

enum order_kind { ORDER_MEASURE, ORDER_COMPARE, ORDER_HISTORY, ORDER_BISECT };

struct order {
    enum order_kind kind;
    struct lab_machines machines;
    struct compared base, head; /* of a comparison */
    const char *range;          /* of a history or a bisection */
    bool again;
};

/* A machine that fails spares the others, and is the error in the end. */
bool dispatch_run(struct session *session, struct order order, struct error *err);
