/* Telling of the changes that a run found against its anchors. */
#pragma once

#include "harness/jobs/event.h"

/* True too where the repository has no tracked branch. */
bool commit_is_on_trunk(const struct run_commit *commit);
/* A line for each change. */
struct strings run_list_changes(struct arena *arena, const struct run *run);

/* Reports runs that outlived the command which measured them. Their changes have moved anchors, so no later run would
 * show them. The first job whose head contains such a run's commit tells of them instead. */
struct late_report {
    struct event_sink *events;
    const char *root, *head; /* the job's; a NULL head is the working tree */
    bool *failed;            /* is set for a slowdown */
};

/* False if the run has changes that must wait for another job, as they must with a NULL report. */
bool late_report_add(const struct late_report *report, const struct run *run);
