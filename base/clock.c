#include "base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double LONGEST_DURATION = 1000 * 3600.0;

static const struct {
    const char *name;
    double seconds;
} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"µs", 1e-6}};

double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct timespec clock_timespec(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

void clock_sleep(double seconds) {
    struct timespec span = clock_timespec(seconds);
    nanosleep(&span, NULL);
}

char *clock_format_utc(struct arena *arena, time_t when) {
    char text[40] = "";
    struct tm parts;
    if (gmtime_r(&when, &parts)) strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return arena_strdup(arena, text);
}

bool clock_parse_duration(double *seconds, const char *text, struct error *err) {
    char *unit = NULL;
    double number = strtod(text, &unit);
    unit += strspn(unit, " \t");
    size_t length = strcspn(unit, " \t");
    bool ends_there = unit[length + strspn(unit + length, " \t")] == '\0';
    for (size_t i = 0; ends_there && i < ARRAY_LEN(units); i++) {
        if (strlen(units[i].name) != length || strncasecmp(unit, units[i].name, length) != 0) continue;
        *seconds = number * units[i].seconds;
        if (*seconds > 0 && *seconds <= LONGEST_DURATION) return true;
        return fail(err, ERR_INPUT, "\"%s\" is not a duration above zero and up to 1000h", text);
    }
    error_set(err, ERR_INPUT, "\"%s\" is not a duration", text);
    return fail_hint(err, "write a number and one of ns, us, ms, s, m, h, such as 500ms or 2s");
}

char *clock_format_duration(struct arena *arena, double seconds) {
    size_t unit = 0;
    while (units[unit].seconds < 1 && seconds / units[unit].seconds >= 999.5) unit++;
    double number = seconds / units[unit].seconds;
    int decimals = number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
    return arena_printf(arena, "%.*f %s", decimals, number, units[unit].name);
}
