#include "harness/jobs/job.h"

#include "base/members.h"

#define JOB(name, type) MEMBER(struct job, name, MEMBER_##type)
#define OUTCOME(name, type) MEMBER(struct outcome, name, MEMBER_##type)

static const struct json_member job_members[] = {
    JOB(kind, INTEGER),
    JOB(suites, STRINGS),
    JOB(suite_files, STRINGS),
    JOB(base_suites, STRINGS),
    JOB(base, TEXT),
    JOB(head, TEXT),
    JOB(range, TEXT),
    JOB(at_merge_base, FLAG),
    JOB(filters, STRINGS),
    JOB(repo, TEXT),
    JOB(prepared, TEXT),
    JOB(project, TEXT),
    JOB(cache_size, TEXT),
    JOB(threshold, TEXT),
    JOB(branch, TEXT),
    JOB(engine, TEXT),
    JOB(measure_same_code, FLAG),
    JOB(strict, FLAG),
    JOB(again, FLAG),
    JOB(time, NUMBER),
    JOB(unpaired_time, NUMBER),
    JOB(tool, STRINGS),
    JOB(done, STRINGS),
    JOB(head_branch, TEXT),
    JOB(dirty, FLAG),
    JOB(index, INTEGER),
    JOB(count, INTEGER),
    JOB(later, INTEGER),
    JOB(seeding, INTEGER),
    {0},
};

static const struct json_member outcome_members[] = {
    OUTCOME(failed, FLAG),      OUTCOME(culprit, TEXT),         OUTCOME(has_cases, FLAG),  OUTCOME(measured, FLAG),
    OUTCOME(is_complete, FLAG), OUTCOME(stored_cases, INTEGER), OUTCOME(changes, STRINGS), {0},
};

json_t *job_json(const struct job *job) {
    return members_json(job_members, job);
}

struct job job_read(struct arena *arena, const json_t *json) {
    struct job job = {0};
    members_read(arena, job_members, &job, json);
    return job;
}

json_t *outcome_json(const struct outcome *outcome) {
    return members_json(outcome_members, outcome);
}

struct outcome outcome_read(struct arena *arena, const json_t *json) {
    struct outcome outcome = {0};
    members_read(arena, outcome_members, &outcome, json);
    return outcome;
}
