/* The Bencher Metric Format: benchmark -> measure -> {"value"}. The units are known to Bencher, not to the file. */
#include "results/import/importer.h"

static bool recognises(const struct source *source) {
    const char *name = NULL;
    json_t *measures = NULL;
    json_object_foreach(source->json, name, measures) {
        if (json_object_get(json_object_iter_value(json_object_iter(measures)), "value")) return true;
    }
    return false;
}

static void read_measure(struct readings *readings, const char *name, const char *key, double value) {
    static const struct metric_def built_in[] = {
        {"throughput", "ops/s", .higher_is_better = true}, {"file-size", .unit = "B"}, {"build-time", .unit = "s"}};
    struct metric_def measure = {key, "", .higher_is_better = unit_is_rate(key)};
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
        if (strcasecmp(key, built_in[i].name) == 0) measure = built_in[i];
    if (strcasecmp(key, "latency") == 0)
        readings_add(readings, name, WALL_TIME, value * 1e-9);
    else
        readings_add(readings, name, measure, value);
}

static bool read_file(struct import *import) {
    struct readings readings = {.arena = import->arena};
    const char *name = NULL, *key = NULL;
    json_t *measures = NULL, *measure = NULL;
    json_object_foreach(import->source->json, name, measures) {
        if (!json_object_size(measures)) readings_skip(&readings, name, "it has no measures");
        json_object_foreach(measures, key, measure) {
            read_measure(&readings, name, key, import_number(json_object_get(measure, "value")));
        }
    }
    return import_run(import, (struct run){.partial = true}, &readings);
}

const struct importer bencher_importer = {.name = "Bencher Metric Format", .recognises = recognises, .read = read_file};
