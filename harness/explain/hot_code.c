#include "harness/explain/hot_code.h"

#include <stdlib.h>

static const double HOT_FUNCTION_SHARE = 0.02;

static int by_cost(const void *one, const void *other) {
    const struct region *a = *(const struct region *const *)one, *b = *(const struct region *const *)other;
    if (a->cost != b->cost) return a->cost < b->cost ? 1 : -1;
    return (a->work.instructions < b->work.instructions) - (a->work.instructions > b->work.instructions);
}

const struct region **hot_regions(struct arena *arena, const struct profile *profile) {
    const struct region **regions = arena_alloc(arena, profile->region_count + 1, sizeof(struct region *));
    for (size_t i = 0; i < profile->region_count; i++) regions[i] = profile->regions[i];
    qsort(regions, profile->region_count, sizeof(struct region *), by_cost);
    return regions;
}

static const char *target_name(struct arena *arena, const struct region *region, size_t place) {
    const struct routine *routine = region->routine;
    const struct instruction *instruction = &routine->flow.instructions[place];
    size_t to = flow_find(&routine->flow, instruction->target);
    if (to < routine->flow.count && instruction->ends_block)
        return routine->flow.loop_of[to] != region->loop ? ".Lout" : to <= place ? ".Lback" : ".Lahead";
    const struct code_function *function = image_function_at(routine->binary->image, instruction->target);
    const char *name = function ? function->name : image_slot_symbol(routine->binary->image, instruction->target);
    return name ? text_clean(arena, name) : function ? "code" : "data";
}

const char *hot_instruction_text(struct arena *arena, const struct region *region, size_t place) {
    const struct instruction *instruction = &region->routine->flow.instructions[place];
    const uint8_t *bytes = image_bytes(region->routine->binary->image, instruction->address, &(size_t){0});
    return instruction_text(arena, bytes, instruction->length,
                            instruction->target ? target_name(arena, region, place) : NULL);
}

static void list_region(struct text *out, const struct profile *profile, const struct region *region) {
    SCRATCH_ARENA(arena);
    const struct routine *routine = region->routine;
    text_printf(out, "  %s\n", region->loop == NO_LOOP ? "outside loops:" : "loop:");
    for (size_t i = 0; i < routine->flow.count; i++)
        if (region_holds(region, i) && (!profile->counts || routine->executions[i] || routine->samples[i]))
            text_printf(out, "    %s\n", hot_instruction_text(&arena, region, i));
}

static struct strings hot_functions(struct arena *arena, const struct difference *difference) {
    struct strings names = {0};
    if (difference->function) strings_push(arena, &names, difference->function->name);
    for (size_t side = SLOW + 1; side-- > FAST;)
        for (const struct region **region = hot_regions(arena, difference->sides[side]); *region; region++)
            if ((*region)->function->cost >= HOT_FUNCTION_SHARE * difference->sides[side]->cost)
                strings_push_once(arena, &names, (*region)->function->name);
    return names;
}

const char *hot_listing(struct arena *arena, const struct difference *difference, size_t side) {
    SCRATCH_ARENA(scratch);
    const struct profile *own = difference->sides[side], *other = difference->sides[!side];
    const struct region **regions = hot_regions(&scratch, own);
    struct strings names = hot_functions(&scratch, difference);
    struct map shared = {0};
    struct text out = {0};
    for (size_t i = 0; i < other->region_count; i++) map_add(&scratch, &shared, other->regions[i]->code.hex);
    for (size_t i = 0; i < names.count; i++) {
        text_printf(&out, "%s:\n", names.items[i]);
        for (const struct region **region = regions; *region; region++)
            if (text_equal((*region)->function->name, names.items[i]) && !map_get(&shared, (*region)->code.hex))
                list_region(&out, own, *region);
    }
    return text_finish(&out, arena);
}
