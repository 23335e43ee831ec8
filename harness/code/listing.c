#include "harness/code/listing.h"

#include "base/map.h"

#include <ctype.h>

static const char HEX[] = "0123456789abcdef";

struct routine {
    const char *name;
    struct strings lines;       /* "ADDRESS:\tINSTRUCTION" */
    struct disassembly written; /* its text is NULL until a kernel has needed it */
};

struct code_listing {
    struct arena *arena;
    struct routine *routines;
    size_t count;
    struct map by_name; /* of the first routine of each name */
};

static void split_routines(struct code_listing *program, const char *disassembly) {
    struct strings lines = strings_split(program->arena, disassembly, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " "), *rest = line + strspn(line, HEX);
        if (rest > line && text_starts(rest, " <") && text_ends(rest, ">:"))
            ARENA_PUSH(program->arena, program->routines, program->count)->name =
                text_until(program->arena, rest + 2, ">");
        else if (rest > line && *rest == ':' && program->count)
            strings_push(program->arena, &program->routines[program->count - 1].lines, line);
    }
    for (size_t i = program->count; i-- > 0;) {
        const char *name = program->routines[i].name;
        if (!strstr(name, "@plt"))
            map_put(program->arena, &program->by_name, text_until(program->arena, name, "@"), &program->routines[i]);
    }
}

/* The symbol in "<name+0x10>" or "<name@plt>", or "". */
static const char *symbol_in(struct arena *arena, const char *line) {
    const char *open = strchr(line, '<');
    return open ? text_until(arena, open + 1, "+-@>") : "";
}

static void reach(const struct code_listing *program, bool *reached, const struct routine *entry) {
    SCRATCH_ARENA(arena);
    const struct routine **waiting = arena_alloc(&arena, program->count, sizeof(struct routine *));
    size_t count = 0;
    reached[entry - program->routines] = true;
    for (waiting[count++] = entry; count;) {
        struct strings lines = waiting[--count]->lines;
        for (size_t i = 0; i < lines.count; i++) {
            const struct routine *called = map_get(&program->by_name, symbol_in(&arena, lines.items[i]));
            /* Constants are named after the last routine before them, which is _fini. */
            if (!called || reached[called - program->routines] || text_equal(called->name, "_fini")) continue;
            reached[called - program->routines] = true;
            waiting[count++] = called;
        }
    }
}

/* Where the hexadecimal address that ends just before `end` starts. */
static const char *address_before(const char *start, const char *end) {
    while (end > start && strchr(HEX, end[-1])) end--;
    return end;
}

static const char *target_of(struct arena *arena, const char *line) {
    const char *end = strstr(line, " <"), *start = end ? address_before(line, end) : NULL;
    return end ? arena_strndup(arena, start, (size_t)(end - start)) : "";
}

static bool is_padding(const char *instruction) {
    return text_starts(instruction, "nop") || strstr(instruction, " nop") || text_equal(instruction, "xchg %ax,%ax") ||
           text_equal(instruction, "int3");
}

/* By its registers. x86 also does scalar arithmetic, moves and zeroing in its smallest vector registers. */
static bool is_vector(struct arena *arena, const char *instruction) {
    const char *name = text_until(arena, instruction, " "), *operands = instruction + strlen(name);
    if (strstr(operands, "%ymm") || strstr(operands, "%zmm")) return true;
    if (strstr(operands, "%xmm"))
        return !text_ends(name, "ss") && !text_ends(name, "sd") && !strstr(name, "cvts") && !strstr(name, "cvtts") &&
               !strstr(name, "xor") && !text_ends(name, "movd") && !text_ends(name, "movq") &&
               (!strstr(name, "mova") || strchr(operands, '('));
    operands += strspn(operands, " {");
    return (*operands == 'v' || *operands == 'z' || *operands == 'q') && isdigit((unsigned char)operands[1]);
}

static const char *without_addresses(struct arena *arena, const char *line, const struct map *labels) {
    const char *text = strings_join(arena, strings_split(arena, strchr(line, ':') + 1, " \t"), " ");
    const char *rip = strstr(text, "(%rip)"), *end = strstr(text, " <");
    if (rip) {
        const char *start = rip;
        while (start > text && !strchr(" ,*", start[-1])) start--;
        const char *symbol = strchr(rip, '+') ? "" : symbol_in(arena, rip);
        return arena_printf(arena, "%.*s%s%.*s", (int)(start - text), text, symbol,
                            (int)(strstr(rip, " #") ? (size_t)(strstr(rip, " #") - rip) : strlen(rip)), rip);
    }
    const char *label = map_get(labels, target_of(arena, text));
    return !end ? text
                : arena_printf(arena, "%.*s%s", (int)(address_before(text, end) - text), text,
                               label ? label : symbol_in(arena, text));
}

static void write_routine(struct text *out, struct disassembly *listing, const struct routine *routine) {
    SCRATCH_ARENA(arena);
    struct map targets = {0}, labels = {0};
    size_t label_count = 0;
    const char **addresses = arena_alloc(&arena, routine->lines.count + 1, sizeof(char *));
    for (size_t i = 0; i < routine->lines.count; i++)
        map_add(&arena, &targets, target_of(&arena, routine->lines.items[i]));
    for (size_t i = 0; i < routine->lines.count; i++) {
        addresses[i] = arena_strndup(&arena, routine->lines.items[i], strspn(routine->lines.items[i], HEX));
        if (map_get(&targets, addresses[i]))
            map_put(&arena, &labels, addresses[i], arena_printf(&arena, ".L%zu", ++label_count));
    }
    text_printf(out, "%s:\n", routine->name);
    for (size_t i = 0; i < routine->lines.count; i++) {
        const char *label = map_get(&labels, addresses[i]),
                   *instruction = without_addresses(&arena, routine->lines.items[i], &labels);
        if (label) text_printf(out, "%s:\n", label);
        if (!*instruction || is_padding(instruction)) continue;
        text_printf(out, "    %s\n", instruction);
        listing->instructions++;
        listing->vector_instructions += is_vector(&arena, instruction);
    }
}

struct code_listing *listing_read(struct arena *arena, const char *disassembly) {
    struct code_listing *program = arena_alloc(arena, 1, sizeof *program);
    program->arena = arena;
    split_routines(program, disassembly);
    return program;
}

static struct disassembly written_routine(struct code_listing *program, struct routine *routine) {
    struct text out = {0};
    if (routine->written.text) return routine->written;
    write_routine(&out, &routine->written, routine);
    routine->written.text = text_finish(&out, program->arena);
    return routine->written;
}

struct disassembly listing_of(struct arena *arena, struct code_listing *listing, const char *entry) {
    SCRATCH_ARENA(scratch);
    struct disassembly all = {0};
    struct text out = {0};
    bool *reached = arena_alloc(&scratch, listing->count, sizeof *reached);
    const struct routine *first = entry ? map_get(&listing->by_name, entry) : NULL;
    if (entry && !first) first = map_get(&listing->by_name, arena_printf(&scratch, "__tvm_ffi_%s", entry));
    if (entry && !first) first = map_get(&listing->by_name, "__tvm_ffi_main");
    if (first) reach(listing, reached, first);
    for (size_t i = 0; i < listing->count; i++) {
        if (first && !reached[i]) continue;
        struct disassembly part = written_routine(listing, &listing->routines[i]);
        text_append(&out, part.text, strlen(part.text));
        all.instructions += part.instructions;
        all.vector_instructions += part.vector_instructions;
    }
    all.text = text_finish(&out, arena);
    return all;
}
