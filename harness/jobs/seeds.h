/* A history that is spread over nodes starts in several places at once, before the earlier commits have left their
 * marks. A node then builds the commit before its own stretch, and keeps that in their place. */
#pragma once

#include "harness/jobs/session.h"

enum seeding {
    SEED_NOTHING,
    SEED_PREVIOUS, /* the anchors that are kept are right, but the last measured build may be gone */
    SEED_ANCHORS,  /* what came before is not yet judged, and must not be laid on this stretch */
};

/* How far back a seed is looked for, where the commits before do not build. */
enum { SEED_REACH = 8 };

/* For the cases of `commit` but the `known` ones. Takes the session's turn. */
bool seeds_plant(struct session *session, const char *commit, struct strings known, enum seeding seeding,
                 struct error *err);
