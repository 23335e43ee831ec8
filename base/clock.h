/* Time: the clock, and durations as users write them. All in seconds. */
#pragma once

#include "base/arena.h"

#include <time.h>

/* Monotonic, from an arbitrary start. */
double clock_now(void);
void clock_sleep(double seconds);
struct timespec clock_timespec(double seconds);
/* As 2026-01-31T12:00:00Z. */
char *clock_format_utc(struct arena *arena, time_t when);
/* Reads a positive number and a unit, such as "200ms" or "1.5 s". Fails with ERR_INPUT. */
bool clock_parse_duration(double *seconds, const char *text, struct error *err);
/* Three significant digits in the unit that suits: "2.41 ms". */
char *clock_format_duration(struct arena *arena, double seconds);
