/* How the code of two results relates. web/src/rules.ts has the same rule for the site. */
#include "results/changes/analysis.h"

#include "results/store/tag.h"

const struct artifact *entry_artifact(struct project *project, struct arena *arena, const struct case_entry *entry) {
    return artifact_read(arena, json_object_get(project_json(project, arena, entry->result->facts), "artifact"));
}

enum code_relation code_relation_of(struct project *project, const struct case_entry *before,
                                    const struct case_entry *after) {
    if (!before->result || !after->result) return CODE_UNKNOWN;
    SCRATCH_ARENA(arena);
    const struct artifact *old = entry_artifact(project, &arena, before), *new = entry_artifact(project, &arena, after);
    if (kernel_tag(old) && kernel_tag(new)) {
        if (kernel_tag(old) == kernel_tag(new)) return CODE_SAME;
        return text_equal(old->kernel_hash, new->kernel_hash) && tag_of(old->env) == tag_of(new->env) ? CODE_MOVED
                                                                                                      : CODE_CHANGED;
    }
    if (!before->result->code || !after->result->code) return CODE_UNKNOWN;
    return before->result->code == after->result->code ? CODE_SAME : CODE_CHANGED;
}
