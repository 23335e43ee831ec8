#include "harness/explain/routines.h"

#include "base/file.h"

#include <stdlib.h>

/* Of one function, and of all that are searched for the references to nameless ones. */
enum { MOST_DECODED_BYTES = 1 << 20, MOST_SEARCHED_BYTES = 2 << 20 };

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

/* The start of the brackets that end at `end`, or `end` if they have none. */
static char *opening_of(const char *text, char *end, char opening) {
    int depth = 0;
    for (char *at = end + 1; at-- > text;) {
        depth += (*at == *end) - (*at == opening);
        if (!depth) return at;
    }
    return end;
}

/* Without the parameters, and without the type that a template returns. A name may hold parentheses itself, as those
 * of operator() and of lambdas do. */
static const char *without_signature(char *name) {
    char *end = strrchr(name, ')');
    if (end) *opening_of(name, end, '(') = '\0';
    if (!text_ends(name, ">") || strstr(name, "operator")) return name;
    for (char *at = name + strlen(name); at-- > name;) {
        if (*at == ' ') return at + 1;
        if (*at == '>' || *at == ')') at = opening_of(name, at, *at == '>' ? '<' : '(');
    }
    return name;
}

/* Without a clone's suffix, such as ".constprop.0" or "._omp_fn.1". */
static const char *source_name(struct arena *arena, const char *symbol) {
    const char *plain = text_until(arena, symbol, ".@");
    char *demangled = text_starts(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &(int){0}) : NULL;
    if (demangled)
        plain = without_signature(
            arena_strdup(arena, text_replace(arena, arena_own(arena, demangled, free), "(anonymous namespace)::", "")));
    return text_clean(arena, plain);
}

/* Clang's parallel bodies have a name, but not that of their function. */
static bool has_name(const struct code_function *function) {
    return function->name && *function->name && *function->name != '.';
}

/* Gives each nameless function that this one refers to its name, and lists all that it reaches first. */
static void follow_references(struct binary *binary, size_t from, size_t *waiting, size_t *count) {
    size_t total = 0, available = 0;
    const struct code_function *all = image_functions(binary->image, &total);
    const uint8_t *bytes = image_bytes(binary->image, all[from].start, &available);
    size_t size = all[from].end - all[from].start < available ? all[from].end - all[from].start : available;
    struct instruction next;
    for (size_t at = 0; bytes && at < size && instruction_decode(&next, bytes + at, size - at, all[from].start + at);
         at += next.length) {
        const struct code_function *to = next.target ? image_function_at(binary->image, next.target) : NULL;
        if (to && to->is_stub && to->name) to = image_function_named(binary->image, to->name);
        if (!to || binary->referrers[to - all]) continue;
        binary->referrers[to - all] = has_name(to) ? to->name : binary->referrers[from];
        waiting[(*count)++] = (size_t)(to - all);
    }
}

/* Starts from the kernel's entry, since a helper may serve several kernels. */
static void find_referrers(struct routines *routines, struct binary *binary) {
    struct arena *arena = routines->arena;
    size_t total = 0, count = 0, searched = 0;
    const struct code_function *all = image_functions(binary->image, &total);
    const struct code_function *entry = image_function_named(binary->image, routines->program->symbol);
    if (!entry)
        entry = image_function_named(binary->image, arena_printf(arena, "__tvm_ffi_%s", routines->program->symbol));
    size_t *waiting = arena_alloc(arena, total + 1, sizeof *waiting);
    binary->referrers = arena_alloc(arena, total + 1, sizeof *binary->referrers);
    for (size_t i = 0, done = 0; i <= total && searched < MOST_SEARCHED_BYTES; i++) {
        const struct code_function *root = i ? &all[i - 1] : entry;
        if (!root || !has_name(root) || root->is_stub || binary->referrers[root - all]) continue;
        binary->referrers[root - all] = root->name;
        for (waiting[count++] = (size_t)(root - all); done < count && searched < MOST_SEARCHED_BYTES; done++) {
            searched += all[waiting[done]].end - all[waiting[done]].start;
            follow_references(binary, waiting[done], waiting, &count);
        }
    }
}

static const char *name_of(struct routines *routines, struct binary *binary, const struct code_function *function) {
    const char *symbol = function && has_name(function) ? function->name : NULL;
    if (function && !symbol && binary->is_own) {
        if (!binary->referrers) find_referrers(routines, binary);
        symbol = binary->referrers[function - image_functions(binary->image, &(size_t){0})];
    }
    if (symbol) return source_name(routines->arena, symbol);
    bool is_kernel = routines->program->library && text_equal(binary->path, routines->program->library);
    return text_clean(routines->arena, is_kernel ? routines->program->symbol : path_name(binary->path));
}

static struct binary *binary_of(struct routines *routines, const char *path) {
    struct arena *arena = routines->arena;
    struct binary *binary = map_obtain(arena, &routines->binaries, path, sizeof *binary);
    if (binary->path) return binary;
    binary->path = path;
    binary->is_own = routines->program->library && path_below(path_parent(arena, routines->program->library), path);
    if (!image_open(arena, &binary->image, path, ERROR_IGNORED)) binary->image = NULL;
    if (binary->is_own) binary->lines = lines_open(arena, path);
    return binary;
}

static struct flow decode(struct arena *arena, const struct binary *binary, const struct code_function *function) {
    size_t available = 0, size = function ? function->end - function->start : 0;
    const uint8_t *bytes = function ? image_bytes(binary->image, function->start, &available) : NULL;
    return flow_decode(arena, bytes, size <= available && size <= MOST_DECODED_BYTES ? size : 0,
                       function ? function->start : 0);
}

struct routine *routines_find(struct routines *routines, struct code_place place) {
    struct arena *arena = routines->arena;
    struct binary *binary = binary_of(routines, place.library);
    const struct code_function *function = binary->image ? image_function_at(binary->image, place.address) : NULL;
    char key[64];
    snprintf(key, sizeof key, "%p %p", (void *)binary, (const void *)function);
    struct routine *routine = map_obtain(arena, &routines->by_start, key, sizeof *routine);
    if (routine->binary) return routine;
    routine->binary = binary;
    routine->name = name_of(routines, binary, function);
    routine->is_stub = function && function->is_stub;
    routine->is_entry = function && has_name(function) && !strstr(function->name, ".cold");
    routine->flow = decode(arena, binary, function);
    routine->samples = arena_alloc(arena, routine->flow.count + 1, sizeof *routine->samples);
    routine->executions = arena_alloc(arena, routine->flow.count + 1, sizeof *routine->executions);
    routine->regions = arena_alloc(arena, routine->flow.loop_count, sizeof(struct region *));
    return routine;
}

const char *routine_import_at(struct arena *arena, const struct routine *routine, size_t place) {
    const struct instruction *call = place < routine->flow.count ? &routine->flow.instructions[place] : NULL;
    if (!call || !call->ends_block || !call->target || routine->is_stub) return NULL;
    const struct code_function *stub = image_function_at(routine->binary->image, call->target);
    const char *symbol = !stub           ? image_slot_symbol(routine->binary->image, call->target)
                         : stub->is_stub ? stub->name
                                         : NULL;
    return symbol && !image_function_named(routine->binary->image, symbol) ? source_name(arena, symbol) : NULL;
}

const char *routine_source(const struct routine *routine, size_t place) {
    return place < routine->flow.count ? lines_find(routine->binary->lines, routine->flow.instructions[place].address)
                                       : NULL;
}
