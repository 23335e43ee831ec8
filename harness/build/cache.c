#include "harness/build/cache.h"

#include "harness/build/pool.h"

#include <fcntl.h>

struct outcome {
    struct step step;
    const char *answer;
    struct error *failure;
    size_t epoch;
};

struct cache cache_open(struct arena *arena, const char *data_folder, const char *machine) {
    return (struct cache){arena, path_join(arena, data_folder, "cache"), machine, hash_random_hex(arena, 16),
                          .fingerprints = {.arena = arena}};
}

void cache_forget(struct cache *cache) {
    cache->steps = cache->answers = (struct map){0};
    cache->last_copied = NULL;
}

void cache_key_file(struct cache *cache, struct arena *arena, struct recipe *recipe, const char *path) {
    if (origin_covers(recipe->origin, path) || file_is_folder(path)) return;
    strings_push(arena, &recipe->key, fingerprint_text(arena, &cache->fingerprints, path));
}

static bool use_entry(struct cache *cache, struct step *step, const struct recipe *recipe, const char *entry) {
    SCRATCH_ARENA(arena);
    const char *path = path_join(&arena, entry, "manifest.json");
    json_t *manifest = NULL;
    if (!json_read_file(&arena, &manifest, path, ERROR_IGNORED)) return false;
    json_t *facts = json_object_get(manifest, "facts");
    if (!facts || (recipe->accepts && !recipe->accepts(recipe->context, &arena, facts)) ||
        !fingerprints_match(&cache->fingerprints, json_object_get(manifest, "inputs")))
        return false;
    *step = (struct step){path_join(cache->arena, entry, "out"), .facts = json_own(cache->arena, json_incref(facts))};
    utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

static bool find_entry(struct cache *cache, struct arena *arena, struct step *step, const struct recipe *recipe,
                       const char *folder) {
    struct strings names = {0};
    folder_list(arena, &names, folder, ERROR_IGNORED);
    for (size_t i = names.count; i-- > 0;) /* the newest first */
        if (use_entry(cache, step, recipe, path_join(arena, folder, names.items[i]))) return true;
    return false;
}

void making_note_copy(struct making *making, const char *path, const char *copy) {
    strings_push(making->arena, &making->inputs, path);
    map_put(making->arena, &making->copies, copy, (void *)path);
}

bool making_copy(struct making *making, const char *path, const char *copy, struct error *err) {
    making_note_copy(making, path, copy);
    return folder_make(path_parent(making->arena, copy), err) && file_copy(path, copy, err);
}

/* The step's own files are listed too, so that a damaged or half-deleted entry is made again. */
static bool write_manifest(struct cache *cache, const struct recipe *recipe, struct making *making, const char *entry,
                           struct error *err) {
    struct arena *arena = making->arena;
    struct strings made = {0};
    struct map listed = {0};
    json_t *inputs = json_own(arena, json_array());
    if (!folder_list_files(arena, &made, making->step.out, NULL, err)) return false;
    strings_extend(arena, &made, making->written);
    for (size_t i = 0; i < making->inputs.count + made.count; i++) {
        bool read = i < making->inputs.count;
        const char *path = read ? making->inputs.items[i] : made.items[i - making->inputs.count];
        if (read && (origin_covers(recipe->origin, path) || path_below(entry, path))) continue;
        if (!map_add(arena, &listed, path)) continue;
        if (read && !file_is_folder(path) && fingerprint_changed_since(path, making->start)) return true;
        if (!fingerprints_add(&cache->fingerprints, inputs, path, map_get(&making->copies, path))) return true;
    }
    json_t *manifest = json_own(arena, json_pack("{sOsO}", "facts", making->step.facts, "inputs", inputs));
    return json_write_file(path_join(arena, entry, "manifest.json"), manifest, err);
}

/* An input from the clock's present tick looks as if it changed during the step, which then cannot be reused. So a step
 * waits for the next tick. That takes longer than copying does, and is needless while nothing makes inputs. */
static struct timespec mark_start(struct cache *cache, const struct recipe *recipe) {
    const struct origin *before = cache->last_copied;
    cache->last_copied = recipe->only_copies ? recipe->origin : NULL;
    return before && before == cache->last_copied ? fingerprint_clock() : fingerprint_mark_time();
}

static bool make_entry(struct cache *cache, struct arena *arena, struct step *step, const struct recipe *recipe,
                       const char *folder, struct error *err) {
    const char *entry = arena_printf(arena, "%s/%010jx%s", folder, (uintmax_t)time(NULL), hash_random_hex(arena, 4));
    struct making making = {
        .arena = arena,
        .step = {.out = path_join(cache->arena, entry, "out"), .facts = json_own(cache->arena, json_object())},
        .scratch = path_join(arena, entry, "scratch"),
        .single_use = cache->only_measures,
        .only_measures = cache->only_measures,
    };
    if (!origin_prepare(recipe->origin, err)) return false;
    cache_note_entry(cache, entry);
    making.start = mark_start(cache, recipe);
    bool ok =
        folder_make(making.step.out, err) && folder_make(making.scratch, err) &&
        (cache->pool ? pool_make(cache->pool, recipe, &making, err) : recipe->make(recipe->context, &making, err)) &&
        (making.single_use || write_manifest(cache, recipe, &making, entry, err));
    file_remove_tree(ok ? making.scratch : entry, ERROR_IGNORED);
    if (!ok) remove(folder); /* if that left it empty */
    cache->epoch += !ok || making.written.count;
    *step = making.step;
    return ok;
}

static struct outcome *remember(struct cache *cache, struct map *map, const char *key, const struct error *failure) {
    struct outcome *outcome = arena_alloc(cache->arena, 1, sizeof *outcome);
    if (failure) outcome->failure = memcpy(arena_alloc(cache->arena, 1, sizeof *failure), failure, sizeof *failure);
    outcome->epoch = cache->epoch;
    map_put(cache->arena, map, key, outcome);
    return outcome;
}

static bool replay(const struct outcome *outcome, struct error *err) {
    if (outcome->failure) *err = *outcome->failure;
    return !outcome->failure;
}

bool cache_get(struct cache *cache, struct step *step, const struct recipe *recipe, struct error *err) {
    SCRATCH_ARENA(arena);
    const char *prepared = recipe->origin && recipe->origin->prepared_key ? recipe->origin->prepared_key : "";
    struct strings words = STRINGS(&arena, PLUMBLINE_VERSION, cache->folder, cache->machine, prepared);
    struct digest key = hash_strings(strings_concat(&arena, words, recipe->key));
    struct outcome *outcome = map_get(&cache->steps, key.hex);
    if (outcome && (outcome->failure || outcome->epoch == cache->epoch)) {
        *step = outcome->step;
        return replay(outcome, err);
    }
    const char *folder = path_join(&arena, cache->folder, key.hex);
    *step = (struct step){0};
    if (find_entry(cache, &arena, step, recipe, folder)) {
        /* One that was made in this run keeps its time. */
        if (outcome && text_equal(outcome->step.out, step->out)) *step = outcome->step;
        remember(cache, &cache->steps, key.hex, NULL)->step = *step;
        return true;
    }
    if (cache->pool && !pool_claim(cache->pool, key.hex, err)) return false;
    bool ok = make_entry(cache, &arena, step, recipe, folder, err);
    bool stands = !cache->pool || pool_release(cache->pool);
    if (!ok) *step = (struct step){0};
    if (ok || (stands && !recipe->retry)) remember(cache, &cache->steps, key.hex, ok ? NULL : err)->step = *step;
    return ok;
}

bool cache_ask(struct cache *cache, const char **answer, struct command command, struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings words = strings_concat(&arena, STRINGS(&arena, command.folder ? command.folder : ""), command.argv);
    struct digest key = hash_strings(strings_concat(&arena, words, command.env));
    struct outcome *outcome = map_get(&cache->answers, key.hex);
    if (!outcome) {
        struct command_result result;
        command.keep_stdout = true;
        bool ok = command_run(cache->arena, &result, &command, err);
        outcome = remember(cache, &cache->answers, key.hex, ok ? NULL : err);
        outcome->answer = result.output;
    }
    *answer = outcome->answer;
    return replay(outcome, err);
}
