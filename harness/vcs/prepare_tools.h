/* The compilers and other programs outside the checkout with which a `prepare` command builds. make and its kin do not
 * notice when those change, so we keep a record of them for each command, beside the checkout. */
#pragma once

#include "harness/build/cache.h"

struct prepare_tools {
    struct cache *cache;
    struct command command; /* with nothing for {commit}; its folder is the checkout */
    const char *path;       /* of the record */
    /* Stays the same from run to run until a tool changes or the record is lost. It never returns to an old value. */
    const char *generation;
    json_t *toolchain; /* the tools' versions, as the run file has them. The calls below keep it up to date */
};

/* Compares the record with today's tools. Writes nothing. */
struct prepare_tools prepare_tools_load(struct arena *arena, struct cache *cache, struct command command);
/* False if what the command has left in the checkout may come from the tools of another generation. */
bool prepare_tools_are_recorded(struct arena *arena, const struct prepare_tools *tools);
/* Starts this generation's record. Call it only once the checkout is clean. */
bool prepare_tools_reset(struct arena *arena, const struct prepare_tools *tools, struct error *err);
/* Runs the command, and adds the programs and libraries that it used to the record, even if it fails. */
bool prepare_tools_run(struct arena *arena, struct command_result *result, const struct prepare_tools *tools,
                       struct command command, struct error *err);
