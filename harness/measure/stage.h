/* A side's own folder. A program that is launched finds a copy of its files there, so that what it writes harms no
 * kept build, and a file that it reads but the suite did not declare is missed aloud. */
#pragma once

#include "harness/measure/side.h"

/* Makes the folder, which lasts as long as the side's arena. Each later call copies again the programs,
 * and the files that a launch has changed or removed. */
bool stage_prepare(struct side *side, struct error *err);
