/* The build cache. A step's key holds what is known before the step runs, such as its command. The files that it turned
 * out to read are listed in the entry's manifest, and checked on each use, so one key may have several entries.
 * An entry is used only if its manifest can be read and all files in it are unchanged; otherwise the step runs again.
 *
 *     cache/KEY/ENTRY/out/            what the step made
 *     cache/KEY/ENTRY/manifest.json   written last; touched when used */
#pragma once

#include "base/json.h"
#include "harness/build/fingerprint.h"
#include "harness/build/origin.h"

struct cache {
    struct arena *arena;
    const char *folder;
    const char *machine; /* the CPU, for -march=native and its kin */
    const char *nonce;   /* random, for a key that must match nothing from an earlier process */
    struct fingerprints fingerprints;
    struct map steps;   /* the results and failures since cache_forget(), by key */
    struct map answers; /* of cache_ask() */
    size_t epoch;       /* counts the steps that may have replaced what an earlier one wrote outside the cache */
    struct strings new_entries;       /* the folders of the steps that were begun since cache_trim() */
    uint64_t earlier_bytes;           /* the cache's size without those, or 0 if that is unknown */
    const struct origin *last_copied; /* of the last step that was made, if it only copied; else NULL */
    struct build_pool *pool;          /* while pool_build() is at work; else NULL */
    bool only_measures;               /* no step is traced, or kept for a later run: see rebuild.h */
    struct memos *memos;              /* see memo.h */
};

struct step {
    const char *out;
    json_t *facts;    /* what the maker recorded */
    double seconds;   /* that its commands took; 0 if it was not made just now */
    bool in_parallel; /* other steps ran meanwhile, and may have lengthened that time */
};

/* What a recipe's make() is given, and what it fills in. It writes its products into step.out. */
struct making {
    struct arena *arena; /* lasts as long as the making */
    struct step step;
    const char *scratch; /* a folder that is removed afterwards */
    struct timespec start;
    struct strings inputs;  /* absolute paths that it read or found absent; no reuse if one changed as it ran */
    struct strings written; /* absolute paths outside `out` that must stay as it left them */
    struct map copies;      /* see making_copy() */
    bool single_use;        /* set it if some inputs are unknown: no later run will use the entry */
    bool only_measures;     /* as the cache's */
};

struct recipe {
    const struct origin *origin; /* NULL for a step that does not depend on the code under test */
    struct strings key;
    bool (*make)(const void *context, struct making *making, struct error *err);
    const void *context;
    /* May be NULL. An entry that it refuses is made again. */
    bool (*accepts)(const void *context, struct arena *arena, const json_t *facts);
    bool retry;       /* do not remember a failure: it may be due to one case, so the next case tries again */
    bool only_copies; /* it makes no input of another such step */
};

struct cache cache_open(struct arena *arena, const char *data_folder, const char *machine);
/* Finds the step's result, or else prepares the origin and makes it. The result lives in the cache's arena. */
bool cache_get(struct cache *cache, struct step *step, const struct recipe *recipe, struct error *err);
/* The output of a quick command such as pkg-config, which is run once until cache_forget(). */
bool cache_ask(struct cache *cache, const char **answer, struct command command, struct error *err);
/* Call whenever the code under test has changed on disk. */
void cache_forget(struct cache *cache);
/* Adds a file's hash to a key. A file in the prepared checkout is left out, since origin->prepared_key covers it. */
void cache_key_file(struct cache *cache, struct arena *arena, struct recipe *recipe, const char *path);
/* For a maker: copies an input into the entry. The manifest takes the input's hash for the copy, without reading it. */
bool making_copy(struct making *making, const char *path, const char *copy, struct error *err);
/* The same for a copy that the maker has made by itself. */
void making_note_copy(struct making *making, const char *path, const char *copy);
/* For cache_trim(), before anything is written into the entry. */
void cache_note_entry(struct cache *cache, const char *entry);
/* If the cache has grown past the limit, removes the entries that were used longest ago. */
bool cache_trim(struct cache *cache, uint64_t limit, struct error *err);
