#include "harness/aie/trace.h"

#include "base/map.h"

#include <stdlib.h>

enum { ROW_SHIFT = 20, COLUMN_SHIFT = 25, SELECTION_LIMIT = 1024 };

/* The first of a unit's two registers, which hold a byte for each slot. A shim's lie where a core's do. */
static const uint32_t event_registers[AIE_UNIT_COUNT] = {0x340e0, 0x140e0, 0x340e0, 0x940e0};

struct aie_selection *aie_design_find(const struct aie_design *design, enum aie_unit unit, int row, int column) {
    for (size_t i = 0; i < design->count; i++) {
        struct aie_selection *selection = &design->selections[i];
        if (selection->unit == unit && selection->row == row && selection->column == column) return selection;
    }
    return NULL;
}

static void note_write(struct arena *arena, struct aie_design *design, uint32_t address, uint32_t value) {
    int row = (int)(address >> ROW_SHIFT & 0x1f), column = (int)(address >> COLUMN_SHIFT);
    for (enum aie_unit unit = 0; unit < AIE_UNIT_COUNT; unit++) {
        uint32_t slot = (address & ((1U << ROW_SHIFT) - 1)) - event_registers[unit];
        if ((slot != 0 && slot != 4) || (unit == AIE_SHIM) != (row == 0)) continue;
        struct aie_selection *selection = aie_design_find(design, unit, row, column);
        if (!selection && design->count == SELECTION_LIMIT) return;
        if (!selection) {
            selection = ARENA_PUSH(arena, design->selections, design->count);
            *selection = (struct aie_selection){.unit = unit, .row = row, .column = column};
        }
        for (unsigned i = 0; i < 4; i++) selection->codes[slot + i] = (uint8_t)(value >> 8 * i);
    }
}

/* Looks for the shape of a write at every word, since the set of other operations grows with each firmware.
 * A single write is {0, 0, address, 0, value, 24}; a block is {1, tile, address, bytes, values...}. */
struct aie_design aie_design_from_instructions(struct arena *arena, const struct words *instructions) {
    struct aie_design design = {0};
    for (size_t at = 0; at + 6 <= instructions->count; at++) {
        const uint32_t *word = instructions->items + at;
        if (word[0] == 0 && word[3] == 0 && word[5] == 24) note_write(arena, &design, word[2], word[4]);
        if (word[0] != 1 || word[1] > 0xffff || word[3] % 4 || word[3] > 256) continue;
        for (uint32_t i = 4; i < word[3] / 4 && at + i < instructions->count; i++)
            note_write(arena, &design, word[2] + 4 * (i - 4), word[i]);
    }
    return design;
}

static uint32_t number_at(const char *text) {
    return (uint32_t)strtoll(text, NULL, 0);
}

static uint32_t attribute(const char *line, const char *name) {
    const char *found = strstr(line, name), *equals = found ? strchr(found, '=') : NULL;
    return equals ? number_at(equals + 1) : 0;
}

/* `write32 {address = 213216 : ui32, column = 0 : i32, row = 2 : i32, value = 1 : ui32}`, or since mid-2026
 * `write32(%address, %value) {column = ...}` with constants as operands. */
static void read_write(struct arena *arena, struct aie_design *design, const struct map *constants, const char *rest) {
    uint32_t tile = attribute(rest, "row") << ROW_SHIFT | attribute(rest, "column") << COLUMN_SHIFT;
    if (*rest != '(') {
        note_write(arena, design, tile | attribute(rest, "address"), attribute(rest, "value"));
        return;
    }
    struct strings operands = strings_split(arena, rest, "(), ");
    const char *address = operands.count >= 2 ? map_get(constants, operands.items[0]) : NULL;
    const char *value = address ? map_get(constants, operands.items[1]) : NULL;
    if (value) note_write(arena, design, tile | number_at(address), number_at(value));
}

static struct aie_design from_mlir(struct arena *arena, const char *text) {
    static const char CONSTANT[] = "arith.constant", WRITE[] = "npu.write32";
    struct aie_design design = {0};
    struct map constants = {0};
    struct strings lines = strings_split(arena, text, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = aie_text_start(lines.items[i]), *write = strstr(line, WRITE);
        char *constant = strstr(line, CONSTANT);
        if (text_starts(line, "//")) continue;
        if (constant) map_put(arena, &constants, text_until(arena, line, " \t="), constant + strlen(CONSTANT));
        if (write) read_write(arena, &design, &constants, aie_text_start(write + strlen(WRITE)));
    }
    return design;
}

bool aie_design_parse(struct arena *arena, struct aie_design *design, const char *data, size_t length,
                      const char *origin, struct error *err) {
    struct words words;
    if (strstr(data, "aie.") || strstr(data, "aiex."))
        *design = from_mlir(arena, data);
    else if (words_parse(arena, &words, data, length, origin, err))
        *design = aie_design_from_instructions(arena, &words);
    else
        return false;
    if (design->count) return true;
    error_set(err, ERR_INPUT, "%s does not set the event registers of any trace unit", origin);
    return fail_hint(err, "name the traced build's instructions (insts.bin), or its MLIR after lowering");
}
