#include "harness/tensor/notation.h"

#include "base/interrupt.h"

#include <math.h>

static const int64_t NOWHERE = INT64_MAX;

/* One access to a sparse tensor, sorted in the order of the loops. */
struct cursor {
    struct coo_tensor sorted;
    size_t levels[MOST_INDICES]; /* for each loop, the mode of `sorted` that it runs over, or SIZE_MAX */
    /* For each loop, the entries that agree with the coordinates of those around it. `begin` moves as the loop does. */
    size_t begin[MOST_INDICES + 1], end[MOST_INDICES + 1];
};

struct term {
    const struct evaluation *evaluation;
    const struct node *root;
    double sign;
    size_t loops[MOST_INDICES], loop_count; /* the indices, outermost first */
    int32_t at[MOST_INDICES];               /* by index */
    struct cursor *cursors[MOST_NODES];     /* by node; NULL but for a sparse access */
    struct cursor *sparse[MOST_NODES];
    size_t sparse_count;
    size_t steps;
};

static struct cursor *cursor_of(const struct term *term, const struct node *node) {
    return term->cursors[node - term->evaluation->notation->nodes];
}

static void add_loops(struct term *term, const struct access *access) {
    for (size_t i = 0; i < access->order; i++) {
        size_t loop = 0;
        while (loop < term->loop_count && term->loops[loop] != access->indices[i]) loop++;
        if (loop == term->loop_count) term->loops[term->loop_count++] = access->indices[i];
    }
}

static void plan_loops(struct term *term, const struct node *node, bool sparse) {
    if (!node) return;
    if (node->kind == NODE_ACCESS && !term->evaluation->values[node->access.tensor].elements == sparse)
        add_loops(term, &node->access);
    plan_loops(term, node->left, sparse);
    plan_loops(term, node->right, sparse);
}

static void open_cursors(struct arena *arena, struct term *term, const struct node *node) {
    if (!node) return;
    open_cursors(arena, term, node->left);
    open_cursors(arena, term, node->right);
    const struct tensor_value *value = &term->evaluation->values[node->access.tensor];
    if (node->kind != NODE_ACCESS || value->elements) return;
    struct cursor *cursor = arena_alloc(arena, 1, sizeof *cursor);
    size_t modes[MOST_DIMENSIONS] = {0}, count = 0;
    for (size_t loop = 0; loop < term->loop_count; loop++) {
        cursor->levels[loop] = SIZE_MAX;
        for (size_t mode = 0; mode < node->access.order; mode++)
            if (node->access.indices[mode] == term->loops[loop]) modes[cursor->levels[loop] = count++] = mode;
    }
    cursor->sorted = entries_sorted(value->entries, modes);
    cursor->end[0] = cursor->sorted.count;
    term->cursors[node - term->evaluation->notation->nodes] = term->sparse[term->sparse_count++] = cursor;
}

/* The first entry of the loop's range whose coordinate is at least `least`. It is usually near the start. */
static size_t seek(const struct cursor *cursor, size_t loop, int64_t least) {
    size_t low = cursor->begin[loop], high = cursor->end[loop], level = cursor->levels[loop];
    for (size_t step = 1; low < high; step *= 2) {
        size_t probe = low + (step < (high - low + 1) / 2 ? step - 1 : (high - low) / 2);
        if (entries_at(&cursor->sorted, probe)[level] < least)
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

/* As in TACO, a quotient is like a product: it has an entry only where both of its sides have one. */
static bool needs_both(const struct node *node) {
    return node->kind == NODE_MULTIPLY || node->kind == NODE_DIVIDE;
}

/* The first coordinate of the loop, from `least` on, at which the node may have an entry. */
static int64_t next_in(const struct term *term, const struct node *node, size_t loop, int64_t least) {
    const struct cursor *cursor = cursor_of(term, node);
    if (least == NOWHERE || (cursor && cursor->begin[loop] == cursor->end[loop])) return NOWHERE;
    if (cursor && cursor->levels[loop] != SIZE_MAX) {
        size_t found = seek(cursor, loop, least);
        return found == cursor->end[loop] ? NOWHERE : entries_at(&cursor->sorted, found)[cursor->levels[loop]];
    }
    if (!node->left) return least;
    int64_t left = next_in(term, node->left, loop, least);
    if (node->kind == NODE_NEGATE) return left;
    int64_t right = next_in(term, node->right, loop, needs_both(node) ? left : least);
    while (needs_both(node) && left != right) {
        left = next_in(term, node->left, loop, right);
        right = next_in(term, node->right, loop, left);
    }
    return left < right ? left : right;
}

static size_t offset_of(const struct term *term, const struct access *access) {
    size_t offset = 0;
    for (size_t i = 0; i < access->order; i++)
        offset = offset * (size_t)term->evaluation->sizes[access->indices[i]] + (size_t)term->at[access->indices[i]];
    return offset;
}

static bool is_integer(const struct term *term, const struct node *node) {
    if (node->kind == NODE_ACCESS) return dtype_is_integer(term->evaluation->values[node->access.tensor].type);
    if (!node->left) return node->is_whole;
    return is_integer(term, node->left) && (!node->right || is_integer(term, node->right));
}

static bool has_entry(const struct term *term, const struct node *node) {
    const struct cursor *cursor = cursor_of(term, node);
    if (cursor) return cursor->begin[term->loop_count] < cursor->end[term->loop_count];
    if (!node->right) return !node->left || has_entry(term, node->left);
    return needs_both(node) ? has_entry(term, node->left) && has_entry(term, node->right)
                            : has_entry(term, node->left) || has_entry(term, node->right);
}

static long double value_of(const struct term *term, const struct node *node) {
    const struct cursor *cursor = cursor_of(term, node);
    const struct tensor_value *tensor = &term->evaluation->values[node->access.tensor];
    if (term->sparse_count && !has_entry(term, node)) return 0;
    if (cursor) return cursor->sorted.values[cursor->begin[term->loop_count]];
    if (node->kind == NODE_ACCESS) return dtype_load(tensor->type, tensor->elements, offset_of(term, &node->access));
    if (!node->left) return node->constant;
    long double left = value_of(term, node->left);
    if (!node->right) return -left;
    long double right = value_of(term, node->right);
    if (node->kind == NODE_DIVIDE && is_integer(term, node)) return right != 0 ? truncl(left / right) : 0;
    return node->kind == NODE_ADD        ? left + right
           : node->kind == NODE_SUBTRACT ? left - right
           : node->kind == NODE_MULTIPLY ? left * right
                                         : left / right;
}

static void add_to_result(const struct term *term) {
    const struct access *result = &term->evaluation->notation->first[0];
    struct coo_tensor *sparse = term->evaluation->sparse;
    long double value = term->sign * value_of(term, term->root);
    int32_t at[MOST_DIMENSIONS] = {0};
    if (!sparse) {
        term->evaluation->dense[offset_of(term, result)] += value;
        return;
    }
    for (size_t i = 0; i < result->order; i++) at[i] = term->at[result->indices[i]];
    if (sparse->count && memcmp(entries_at(sparse, sparse->count - 1), at, result->order * sizeof *at) == 0)
        sparse->values[sparse->count - 1] += (double)value;
    else
        entries_add(sparse, at, (double)value);
}

static void narrow(struct cursor *cursor, size_t loop, int64_t coordinate) {
    bool takes_part = cursor->levels[loop] != SIZE_MAX;
    cursor->begin[loop + 1] = takes_part ? seek(cursor, loop, coordinate) : cursor->begin[loop];
    cursor->end[loop + 1] = takes_part ? seek(cursor, loop, coordinate + 1) : cursor->end[loop];
    if (takes_part) cursor->begin[loop] = cursor->end[loop + 1];
}

static bool run_loop(struct term *term, size_t loop, struct error *err) {
    if (loop == term->loop_count) {
        add_to_result(term);
        return ++term->steps % 65536 || interrupt_check(err);
    }
    for (int64_t at = 0;; at++) {
        if (term->sparse_count) at = next_in(term, term->root, loop, at);
        if (at >= term->evaluation->sizes[term->loops[loop]]) return true;
        term->at[term->loops[loop]] = (int32_t)at;
        for (size_t i = 0; i < term->sparse_count; i++) narrow(term->sparse[i], loop, at);
        if (!run_loop(term, loop + 1, err)) return false;
    }
}

static bool add_terms(const struct evaluation *evaluation, const struct node *node, double sign, struct error *err) {
    if (node->kind == NODE_NEGATE) return add_terms(evaluation, node->left, -sign, err);
    if (node->kind == NODE_ADD || node->kind == NODE_SUBTRACT)
        return add_terms(evaluation, node->left, sign, err) &&
               add_terms(evaluation, node->right, node->kind == NODE_ADD ? sign : -sign, err);
    SCRATCH_ARENA(arena);
    struct term term = {evaluation, node, .sign = sign};
    /* The sparse tensors' indices go outermost, so that the dense loops run only where there is something to add. */
    plan_loops(&term, node, true);
    plan_loops(&term, node, false);
    add_loops(&term, &evaluation->notation->first[0]);
    open_cursors(&arena, &term, node);
    bool ok = run_loop(&term, 0, err);
    for (size_t i = 0; i < term.sparse_count; i++) entries_free(&term.sparse[i]->sorted);
    return ok;
}

bool evaluate(const struct evaluation *evaluation, struct error *err) {
    return add_terms(evaluation, evaluation->notation->root, 1, err);
}
