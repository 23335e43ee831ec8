/* Shows a job's events to people: progress on standard error if that is a terminal, and the rest where
 * report_stream() says. With several machines, each line has its machine's name in front. */
#pragma once

#include "harness/jobs/event.h"
#include "reporters/reporter.h"

/* The sink lives in the arena, and the options must last as long. `machines` are those that --on has chosen.
 * At EVENT_IDLE it makes one try at uploading the runs that have ended. */
struct event_sink *display_open(struct arena *arena, const struct report_options *options, struct strings machines);
