#include "harness/aie/analysis.h"

#include "base/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char HEX[] = "0123456789abcdefABCDEF", BLANK[] = " \t";

enum { NOP_BYTES = 2 };

/* The code since the last .LBB label. It is a hardware loop if a .L_LEnd label comes before the next one. */
struct block {
    const char *label;
    json_int_t bundles, multiplies, loads, stores;
    bool closing;    /* the next bundle is its last */
    bool incomplete; /* it hides an unknown number of nops */
};

struct listing {
    json_t *loops;
    const char *function;
    struct block block;
    uint64_t next_address; /* after the last bundle, if its bytes are shown */
    bool knows_next, elided;
    size_t bundles;
};

static bool starts_with_any(const char *mnemonic, const char *const *prefixes) {
    while (*prefixes && strncasecmp(mnemonic, *prefixes, strlen(*prefixes))) prefixes++;
    return *prefixes != NULL;
}

static void end_loop(struct listing *listing) {
    const struct block *block = &listing->block;
    json_t *loop = json_object();
    json_set_text(loop, "function", listing->function);
    json_set_text(loop, "label", block->label);
    json_object_update_new(loop, json_pack("{sIsIsIsI}", "bundles", block->bundles, "multiplies", block->multiplies,
                                           "loads", block->loads, "stores", block->stores));
    if (block->incomplete) json_object_set_new(loop, "incomplete", json_true());
    json_array_append_new(listing->loops, loop);
    listing->block = (struct block){0};
}

/* "..." stands for zero bytes, which are nops of a cycle each. */
static void reach(struct listing *listing, uint64_t address) {
    if (!listing->elided) return;
    listing->elided = false;
    uint64_t gap = address - listing->next_address;
    if (listing->knows_next && gap <= UINT32_MAX)
        listing->block.bundles += (json_int_t)(gap / NOP_BYTES);
    else
        listing->block.incomplete = true;
}

static void read_label(struct listing *listing, uint64_t address, const char *name) {
    reach(listing, address);
    listing->next_address = address;
    listing->knows_next = true;
    if (text_starts(name, ".L_LEnd")) {
        /* The label of a loop of one bundle has the same address, and only one of the two is shown. */
        if (!listing->block.label) listing->block = (struct block){.label = name};
        listing->block.closing = true;
    } else if (text_starts(name, ".LBB")) {
        listing->block = (struct block){.label = name};
    } else if (*name != '.') {
        listing->function = name;
        listing->block = (struct block){0};
    }
}

static void read_bundle(struct listing *listing, uint64_t address, const char *text) {
    static const char *const multiplies[] = {"vmul",    "vmac",    "vmsc",    "vnegmul", "vnegmac",
                                             "vnegmsc", "vaddmac", "vaddmsc", "vsubmac", "vsubmsc",
                                             "mmul",    "mmac",    NULL};
    struct block *block = &listing->block;
    reach(listing, address);
    listing->next_address = address;
    for (text += strspn(text, BLANK); strspn(text, HEX) == 2 && isblank((unsigned char)text[2]);
         listing->next_address++)
        text += 2 + strspn(text + 2, BLANK);
    listing->knows_next = listing->next_address != address;
    for (const char *slot = text; slot; slot = strchr(slot, ';')) {
        slot += strspn(slot, "; \t");
        block->multiplies += starts_with_any(slot, multiplies);
        block->loads += strncasecmp(slot, "vld", 3) == 0;
        block->stores += strncasecmp(slot, "vst", 3) == 0;
    }
    listing->bundles++;
    block->bundles++;
    if (block->closing) end_loop(listing);
}

static void read_line(struct listing *listing, char *line) {
    char *rest = line + strspn(line, HEX);
    uint64_t address = strtoull(line, NULL, 16);
    if (text_equal(line, "...") && listing->block.closing) {
        listing->block.bundles++;
        end_loop(listing);
    } else if (text_equal(line, "...")) {
        listing->elided = true;
    } else if (rest != line && *rest == ':' && !strstr(rest, "R_AIE_") && !strstr(rest, "file format ")) {
        read_bundle(listing, address, rest + 1);
    } else if (rest != line && rest[strspn(rest, BLANK)] == '<' && text_ends(rest, ">:")) {
        rest[strlen(rest) - 2] = 0;
        read_label(listing, address, strchr(rest, '<') + 1);
    }
}

bool aie_is_listing(const char *text) {
    return strstr(text, "file format elf") || strstr(text, "Disassembly of section") || strstr(text, "<.L_LEnd");
}

bool aie_listing_parse(struct arena *arena, json_t **loops, const char *text, const char *origin, struct error *err) {
    struct listing listing = {.loops = json_own(arena, json_array())};
    const char *format = strstr(text, "file format ");
    if (format && !text_starts(format, "file format elf32-aie"))
        return fail(err, ERR_INPUT, "%s is not a listing of AI Engine code, whose file format is elf32-aie", origin);
    for (char *rest = arena_strdup(arena, aie_text_start(text)); rest;)
        read_line(&listing, text_trim(strsep(&rest, "\r\n")));
    *loops = listing.loops;
    if (listing.bundles) return true;
    error_set(err, ERR_INPUT, "%s lists no instruction", origin);
    return fail_hint(err, "make it with llvm-aie's own llvm-objdump -dz");
}

bool aie_listing_load(struct arena *arena, json_t **loops, const char *path, const char *origin, struct error *err) {
    char *text = NULL;
    return file_read(arena, &text, NULL, path, AIE_FILE_LIMIT, err) &&
           aie_listing_parse(arena, loops, text, origin, err);
}
