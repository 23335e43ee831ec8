/* The input of github-action-benchmark's tools customSmallerIsBetter and customBiggerIsBetter. */
#include "results/import/importer.h"

#include <math.h>

/* The bytes in a unit such as "MB" or "KiB". 0 if it is no unit of size: "Mb" may be megabits. */
static double unit_bytes(const char *unit) {
    static const char *const spellings[][4] = {
        {"B", "byte", "bytes", "B"},
        {"kB", "KB", "kilobytes", "KiB"},
        {"MB", "megabyte", "megabytes", "MiB"},
        {"GB", "gigabyte", "gigabytes", "GiB"},
    };
    for (size_t power = 0; power < ARRAY_LEN(spellings); power++)
        for (size_t i = 0; i < 4; i++)
            if ((strlen(unit) > 3 ? strcasecmp : strcmp)(unit, spellings[power][i]) == 0)
                return pow(i == 3 ? 1024 : 1000, (double)power);
    return 0;
}

/* A tool may choose another unit from one run to the next, so times, sizes and rates are brought to one. Anything but
 * a time or a size is named by its unit, as one benchmark may have several. */
static struct metric_def measure_of(struct arena *arena, double *scale, const char *unit, bool bigger) {
    *scale = unit_seconds(unit);
    if (*scale > 0) return bigger ? (struct metric_def){"duration", "s", true, METRIC_UNSTATED} : WALL_TIME;
    *scale = unit_bytes(unit);
    if (*scale > 0) return (struct metric_def){"size", "B", bigger, METRIC_UNSTATED};
    const char *slash = strrchr(unit, '/');
    double period = slash ? unit_seconds(slash + 1) : 0;
    *scale = 1;
    if (period == 0)
        return (struct metric_def){*unit ? unit : "value", unit, bigger || unit_is_rate(unit), METRIC_UNSTATED};
    const char *work = text_trim(arena_strndup(arena, unit, (size_t)(slash - unit)));
    double bytes = unit_bytes(work);
    *scale = (bytes > 0 ? bytes : 1) / period;
    unit = arena_printf(arena, "%s/s", bytes > 0 ? "B" : work);
    return (struct metric_def){unit, unit, true, METRIC_UNSTATED};
}

void action_read_benches(struct readings *readings, const json_t *benches, const char *prefix, bool bigger) {
    struct arena *arena = readings->arena;
    for (size_t i = 0; i < json_array_size(benches); i++) {
        const json_t *bench = json_array_get(benches, i);
        const char *name = readings_name(readings, benches, prefix, i, "name"), *unit = json_get_text(bench, "unit");
        if (!name) continue;
        double scale = 1;
        struct metric_def measure = measure_of(arena, &scale, text_trim(arena_strdup(arena, unit ? unit : "")), bigger);
        readings_add(readings, arena_printf(arena, "%s%s", prefix, name), measure,
                     import_number(json_object_get(bench, "value")) * scale);
    }
}

static bool recognises(const struct source *source) {
    for (size_t i = 0; i < json_array_size(source->json); i++) {
        const json_t *bench = json_array_get(source->json, i);
        if (json_get_text(bench, "name") && json_object_get(bench, "value")) return true;
    }
    return false;
}

static bool read_file(struct import *import) {
    struct readings readings = {.arena = import->arena};
    action_read_benches(&readings, import->source->json, "", false);
    return import_run(import, (struct run){.partial = true}, &readings);
}

const struct importer action_custom_importer = {
    .name = "github-action-benchmark custom JSON", .recognises = recognises, .read = read_file};
