/* How near a case comes to its roof. */
#pragma once

#include "harness/roof/roof.h"
#include "harness/suite/suite.h"

/* What one call asks of the CPU. */
struct demand {
    double flops; /* 0 unless declared, and of a precision that has a roof */
    enum precision precision;
    double bytes;       /* 0 unless declared */
    double working_set; /* infinite for a cold case */
    bool only_reads;
};

/* `function` has the arguments that the case really ran with. */
struct demand demand_of(const struct bench_case *bench, const struct function *function);
/* A case's "roof" for a call of `seconds`, owned by the arena; NULL if no part of the roof bounds it. */
json_t *roof_share(struct arena *arena, const struct roof *roof, struct demand demand, double seconds);
