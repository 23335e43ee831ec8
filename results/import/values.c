/* Times and numbers as other tools write them. */
#include "results/import/importer.h"

#include "base/clock.h"
#include "results/runfile/read.h"

#include <math.h>
#include <stdlib.h>

const char *import_time_from_seconds(struct arena *arena, double seconds) {
    static const double YEAR_10000 = 253402300800;
    if (!(seconds > 0 && seconds < YEAR_10000 - 1)) return NULL;
    long long micros = llround(seconds * 1e6);
    const char *whole = clock_format_utc(arena, (time_t)(micros / 1000000));
    if (micros % 1000000 == 0) return whole;
    return arena_printf(arena, "%.*s.%06lldZ", (int)strlen(whole) - 1, whole, micros % 1000000);
}

const char *import_time(struct arena *arena, const char *text) {
    double seconds = 0;
    if (text && !run_parse_time(&seconds, text) && !run_parse_time(&seconds, arena_printf(arena, "%sZ", text)))
        return NULL;
    return import_time_from_seconds(arena, seconds);
}

double import_number(const json_t *value) {
    const char *text = json_string_value(value);
    if (!text) return json_is_number(value) ? json_number_value(value) : (double)NAN;
    char *end = NULL;
    double number = strtod(text, &end);
    return end != text && !end[strspn(end, " ")] ? number : (double)NAN;
}

void import_samples(struct readings *readings, const char *name, struct metric_def measure, const json_t *values) {
    if (values && !json_is_array(values)) readings_add(readings, name, measure, import_number(values));
    for (size_t i = 0; i < json_array_size(values); i++)
        readings_add(readings, name, measure, import_number(json_array_get(values, i)));
}
