#include "harness/code/reach.h"

#include "harness/code/walk.h"

#include <stdlib.h>

/* A span of one of the program's libraries. */
struct placed_span {
    size_t library;
    struct address_span span;
    size_t number; /* of its node */
};

struct placed_spans {
    struct placed_span *items;
    size_t count;
};

static int by_place(const void *left, const void *right) {
    const struct placed_span *a = left, *b = right;
    if (a->library != b->library) return a->library < b->library ? -1 : 1;
    return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

/* Sorts the spans, and calls `take` with each run of those that overlap, and with the end of that run. */
static void group_overlaps(struct placed_spans spans, void (*take)(void *, struct placed_spans, uint64_t),
                           void *context) {
    if (spans.count) qsort(spans.items, spans.count, sizeof *spans.items, by_place);
    for (size_t first = 0, next = 0; first < spans.count; first = next) {
        uint64_t end = spans.items[first].span.end;
        for (next++; next < spans.count && spans.items[next].library == spans.items[first].library &&
                     spans.items[next].span.start < end;
             next++)
            if (spans.items[next].span.end > end) end = spans.items[next].span.end;
        take(context, (struct placed_spans){spans.items + first, next - first}, end);
    }
}

/* Which variable a node is: the first node that shares bytes with it, and its offset among those. */
struct alias {
    uint64_t first, offset;
};

static void note_aliases(void *context, struct placed_spans group, uint64_t end) {
    (void)end;
    struct alias *aliases = context;
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < group.count; i++)
        if (group.items[i].number < first) first = group.items[i].number;
    for (size_t i = 0; i < group.count; i++)
        aliases[group.items[i].number] = (struct alias){first, group.items[i].span.start - group.items[0].span.start};
}

static struct digest hash_content(struct arena *arena, const struct walk *walk, const struct linked_program *program) {
    struct text text = {0};
    struct placed_spans variables = {0};
    struct alias *aliases = arena_alloc(arena, walk->count, sizeof *aliases);
    text_printf(&text, "%zu %zu %s\n", walk->count, walk->link_count, strings_join(arena, program->callbacks, " "));
    /* Where two libraries define a name, as two of BLAS do, the loader takes it from the one that is linked first. */
    for (size_t i = 0; i < program->count; i++)
        text_printf(&text, "%s\n", strings_join(arena, program->libraries[i].library->needed, "/"));
    for (size_t i = 0; i < walk->count; i++) {
        const struct reached *each = &walk->reached[i];
        text_printf(&text, "%zu %s\n", each->library, each->node->content.hex);
        if (each->node->is_variable)
            *ARENA_PUSH(arena, variables.items, variables.count) =
                (struct placed_span){each->library, each->node->span, i};
    }
    group_overlaps(variables, note_aliases, aliases);
    text_append(&text, aliases, walk->count * sizeof *aliases);
    text_append(&text, walk->links, walk->link_count * sizeof *walk->links);
    size_t length = text.length;
    return hash_bytes(text_finish(&text, arena), length);
}

struct marking {
    bool *is_timed;
    size_t *waiting, count;
};

static void mark(struct marking *marking, size_t number) {
    if (number == END_OF_LIST || marking->is_timed[number]) return;
    marking->is_timed[number] = true;
    marking->waiting[marking->count++] = number;
}

/* Set-up is not timed, nor is what it only calls. But it may leave any address that it takes for the kernel to use. */
static bool *find_timed(struct arena *arena, const struct walk *walk) {
    struct marking marking = {arena_alloc(arena, walk->count, sizeof(bool)),
                              arena_alloc(arena, walk->count, sizeof(size_t)), 0};
    for (size_t i = 0; i < walk->entry_count; i++) mark(&marking, walk->links[i]);
    for (size_t i = 0; i < walk->count; i++) {
        const struct code_node *node = walk->reached[i].node;
        if (node->kind == NODE_WHOLE) mark(&marking, i);
        for (size_t j = 0; node->kind == NODE_CODE && j < node->edge_count; j++)
            if (!node->edges[j].is_call) mark(&marking, node->edges[j].to->number);
    }
    while (marking.count) {
        const struct reached *each = &walk->reached[marking.waiting[--marking.count]];
        for (size_t i = 0; i < each->link_count; i++) mark(&marking, walk->links[each->first_link + i]);
    }
    return marking.is_timed;
}

static void add_size(void *size, struct placed_spans group, uint64_t end) {
    *(uint64_t *)size += end - group.items[0].span.start;
}

/* As in code_size, a runtime is not the kernel's code. */
static uint64_t size_of(struct arena *arena, const struct walk *walk, const struct linked_program *program,
                        const bool *is_timed) {
    struct placed_spans functions = {0};
    uint64_t size = 0;
    for (size_t i = 0; i < walk->count; i++) {
        const struct reached *each = &walk->reached[i];
        const struct code_node *node = each->node;
        if (!is_timed[i] || program->libraries[each->library].is_runtime) continue;
        if (node->kind == NODE_WHOLE) size += node->library->summary.code_size;
        size_t count = node->functions.count && !node_of_whole(node->library)->is_reached ? node->functions.count : 0;
        for (size_t j = 0; j < count; j++)
            *ARENA_PUSH(arena, functions.items, functions.count) =
                (struct placed_span){each->library, node->functions.items[j], i};
    }
    group_overlaps(functions, add_size, &size);
    return size;
}

struct kernel_identity kernel_identify(const struct linked_program *program, const struct entry_names *names) {
    SCRATCH_ARENA(arena);
    struct walk walk = walk_kernel(&arena, program, names);
    const bool *is_timed = find_timed(&arena, &walk);
    struct strings places = {0};
    for (size_t i = 0; i < walk.count; i++)
        if (is_timed[i]) strings_push(&arena, &places, walk.reached[i].node->layout.hex);
    return (struct kernel_identity){hash_content(&arena, &walk, program), hash_strings(places),
                                    size_of(&arena, &walk, program, is_timed)};
}
