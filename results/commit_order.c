#include "results/commit_order.h"

#include "base/json.h"

#include <stdlib.h>

struct node {
    struct commit commit;
    int64_t depth; /* the commit's own, or a guess */
    size_t next_parent;
    bool reached;
};

static int by_time(const void *left, const void *right) {
    const struct commit *a = &((const struct node *)left)->commit, *b = &((const struct node *)right)->commit;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return strcmp(a->id, b->id);
}

static int by_depth(const void *left, const void *right) {
    const struct node *a = left, *b = right;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    return by_time(left, right);
}

/* A commit of unknown depth, as from a shallow clone, goes after every commit that is older. */
static void sort_ignoring_parents(struct node *nodes, size_t count) {
    int64_t deepest = 0;
    qsort(nodes, count, sizeof *nodes, by_time);
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].commit.depth > deepest) deepest = nodes[i].commit.depth;
        nodes[i].depth = nodes[i].commit.depth ? nodes[i].commit.depth : deepest;
    }
    qsort(nodes, count, sizeof *nodes, by_depth);
}

struct walk {
    struct node *nodes;
    json_t *positions; /* id -> index in nodes */
    size_t *stack;     /* in place of recursion, as a history may be very long */
    struct commit *out;
};

static void emit_after_ancestors(struct walk *walk, size_t start) {
    size_t height = 0;
    walk->nodes[start].reached = true;
    walk->stack[height++] = start;
    while (height) {
        struct node *node = &walk->nodes[walk->stack[height - 1]];
        if (node->next_parent == node->commit.parents.count) {
            *walk->out++ = node->commit;
            height--;
            continue;
        }
        const json_t *found = json_object_get(walk->positions, node->commit.parents.items[node->next_parent++]);
        size_t parent = (size_t)json_integer_value(found);
        if (!found || walk->nodes[parent].reached) continue;
        walk->nodes[parent].reached = true;
        walk->stack[height++] = parent;
    }
}

void commits_sort(struct commit *commits, size_t count) {
    struct arena arena = {0};
    struct walk walk = {arena_alloc(&arena, count, sizeof *walk.nodes), json_own(&arena, json_object()),
                        arena_alloc(&arena, count, sizeof *walk.stack), commits};
    for (size_t i = 0; i < count; i++) walk.nodes[i].commit = commits[i];
    sort_ignoring_parents(walk.nodes, count);
    for (size_t i = 0; i < count; i++)
        json_object_set_new(walk.positions, walk.nodes[i].commit.id, json_integer((json_int_t)i));
    for (size_t i = 0; i < count; i++)
        if (!walk.nodes[i].reached) emit_after_ancestors(&walk, i);
    arena_free(&arena);
}
