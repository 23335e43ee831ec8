#include "harness/roof/roof.h"

#include "base/hash.h"
#include "targets/environment.h"

/* Raise this with any change to what is measured, so that kept roofs are not used. */
#define METHOD "1"

enum { MOST_MEASUREMENTS = 5 };

struct kept_roof {
    struct roof roof;
    const char *file;
    bool tried;          /* to measure it, in this run */
    const char *failure; /* of that */
};

static const char *describe_machine(struct arena *arena, const struct topology *topology) {
    struct environment machine = environment_read(arena, topology, "");
    json_t *key = environment_json(arena, &machine);
    json_object_del(key, "load");
    json_object_del(key, "allowed_cpus");
    /* The bytes that the system can use differ a little from boot to boot. */
    json_object_set_new(key, "memory", json_integer((json_int_t)(machine.memory_bytes >> 30)));
    json_set_text(key, "features", machine.cpu_features);
    json_set_text(key, "host", environment_host_name(arena));
    return json_format(arena, key);
}

/* Named after all that the roof depends on, so a changed machine finds none, and machines can share a folder. */
static const char *file_of(struct roofs *roofs, const struct roof *roof) {
    struct arena *arena = roofs->arena;
    if (!roofs->machine) roofs->machine = describe_machine(arena, roofs->topology);
    struct strings words = STRINGS(arena, METHOD, roofs->machine, bitmap_text(arena, roof->cpus));
    for (size_t i = 0; i < roof->level_count; i++)
        strings_printf(arena, &words, "%ju", (uintmax_t)roof->levels[i].capacity);
    return arena_printf(arena, "%s/roofs/%s.json", roofs->data, hash_hex(arena, words));
}

static struct kept_roof *open_roof(struct roofs *roofs, unsigned threads) {
    struct placement placement;
    for (size_t i = 0; i < roofs->count; i++)
        if (hwloc_bitmap_weight(roofs->items[i].roof.cpus) == (int)threads) return &roofs->items[i];
    if (!placement_choose(roofs->arena, &placement, roofs->topology, threads, ERROR_IGNORED)) return NULL;
    struct kept_roof *kept = ARENA_PUSH(roofs->arena, roofs->items, roofs->count);
    kept->roof = roof_plan(roofs->arena, roofs->topology, &placement);
    kept->file = file_of(roofs, &kept->roof);
    /* A file that is missing or damaged costs only a measurement. */
    json_t *object = NULL;
    if (json_read_file(roofs->arena, &object, kept->file, ERROR_IGNORED)) roof_from_json(&kept->roof, object);
    return kept;
}

static void measure(struct arena *arena, struct kept_roof *kept) {
    struct error err;
    if (kept->tried) return;
    kept->tried = true;
    if (!roof_measure(&kept->roof, &err))
        kept->failure = arena_printf(arena, "the roof could not be measured: %s", err.cause);
    else if (!json_write_file(kept->file, roof_json(arena, &kept->roof), &err))
        kept->failure = arena_printf(arena, "the roof could not be kept: %s", err.cause);
}

/* Either doubt alone is heeded only a few times: a machine may always be busy, and a suite may overstate its work. */
static bool is_in_doubt(const struct roof *roof, const json_t *share) {
    bool beaten = json_number_value(json_object_get(share, "share")) > 1;
    return roof->measurements < MOST_MEASUREMENTS ? beaten || roof->disturbed : beaten && roof->disturbed;
}

void roofs_rate(struct roofs *roofs, struct case_result *result, struct demand demand, unsigned threads) {
    struct arena *arena = roofs->arena;
    const struct metric *time = case_metric(result, "time");
    struct kept_roof *kept = time && (demand.flops > 0 || demand.bytes > 0) ? open_roof(roofs, threads) : NULL;
    if (!kept) return;
    const struct roof *roof = &kept->roof;
    if (!roof->measurements || is_in_doubt(roof, roof_share(arena, roof, demand, time->value))) measure(arena, kept);
    if (kept->failure) strings_push(arena, &result->notes, kept->failure);
    if (roof->measurements) result->roof = roof_share(arena, roof, demand, time->value);
}

json_t *roofs_json(const struct roofs *roofs) {
    json_t *array = json_own(roofs->arena, json_array());
    for (size_t i = 0; i < roofs->count; i++)
        if (roofs->items[i].roof.measurements) json_array_append(array, roof_json(roofs->arena, &roofs->items[i].roof));
    return array;
}

const struct roof *roofs_find(struct roofs *roofs, unsigned threads) {
    const struct kept_roof *kept = open_roof(roofs, threads);
    return kept && kept->roof.measurements ? &kept->roof : NULL;
}
