/* A history that is spread over nodes starts in several places at once, before the earlier commits have left their
 * builds. A node therefore builds the commit before its own stretch, and keeps that build, the seed, in their place. */
#pragma once

#include "harness/jobs/session.h"

/* How far back a seed is looked for, where the commits before do not build. */
enum { SEED_REACH = 8 };

/* Does what the job's `seeding` asks for its cases that are not done, during the session's turn. */
bool seeds_build(struct session *session, struct error *err);
