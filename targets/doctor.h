/* What in an environment will disturb measurement, and the remedy. */
#pragma once

#include "targets/environment.h"

enum finding_level { FINDING_FINE, FINDING_UNKNOWN, FINDING_WARNING };

struct doctor_finding {
    const char *topic;
    enum finding_level level;
    const char *text;
    const char *remedy; /* NULL where all is fine */
};

struct doctor_findings {
    struct doctor_finding *items;
    size_t count;
};

/* Gives one finding for each topic, also where all is fine. It reads only `environment`, not the machine. */
struct doctor_findings doctor_examine(struct arena *arena, const struct environment *environment);
/* A new array, as in the run file. */
json_t *findings_json(struct doctor_findings findings);
