/* The builds that a machine keeps of each case, so that later commits can be paired with them. They lie outside the
 * build cache, which may be trimmed or lost:
 *
 *     anchors/cases/HASH.json   a case's marks, the one used longest ago first
 *     anchors/builds/HASH/      a bundle, shared by the marks that have that code */
#pragma once

#include "harness/measure/subject.h"

struct mark {
    const char *commit;
    const char *workload; /* see struct subject */
    const char *identity;
    const char *suite; /* a hash of the case's files that no commit holds, or "" */
    bool is_anchor;
    bool is_settled; /* an anchor, or shown to be as fast as its own */
    bool is_seed;    /* it only stands in for what other nodes are still measuring: see seeds.h */
    int64_t depth;   /* of its commit; 0 if unknown */
    json_t *build;   /* how to run it */
};

struct marks {
    const char *folder;
    const char *path;
    struct mark *items;
    size_t count;
};

/* A missing or damaged file gives no marks. */
struct marks marks_load(struct arena *arena, const char *data, const char *project, const char *machine,
                        const char *id);
/* Adds the subject's build as the mark of a commit, in place of any earlier one, and saves the marks.
 * `used` is the anchor that it was compared with, or NULL. */
bool marks_add(struct arena *arena, const struct marks *marks, struct mark mark, const struct mark *used,
               const struct subject *subject, struct error *err);
/* False if the build is gone. Its glue is left for the caller to fill in. */
bool mark_program(struct arena *arena, struct program *program, const struct marks *marks, const struct mark *mark,
                  const char *folder);
const char *mark_folder(struct arena *arena, const struct marks *marks, const struct mark *mark);
const char *mark_artifact(const struct mark *mark);
/* Removes the builds that no mark refers to. */
bool marks_sweep(const char *data, struct error *err);

/* The nodes of a cluster each work on a copy of the marks in `shared`, and add to both. */

/* Replaces the marks in `data` by a copy. */
bool marks_copy(const char *shared, const char *data, struct error *err);
/* As marks_add(). Nodes finish in any order, so the marks that give way are those of the oldest commits. */
bool marks_share(const char *shared, const struct marks *own, struct mark mark, const struct mark *used,
                 const struct subject *subject, struct error *err);
bool marks_sweep_shared(const char *shared, struct error *err);
