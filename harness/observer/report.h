/* What bench-run and bench-observe say to each other.
 *
 * bench-observe is started with a command's own words, runs it as its child, and ends as the command does. It writes
 * what the command and all its descendants used to OBSERVER_USAGE, in seconds and bytes:
 *
 *     {"cpu_time": 1.5, "peak_memory": 2.1e8}
 *
 * Given OBSERVER_REPORT, a further process traces them all, and has written that report by the end too:
 *
 *     {"missed": "why some accesses were not seen", "files": {PATH: [USES, ENTRY]}}
 *
 * "missed" is there unless every access was seen. A PATH is absolute and passes through no link; each link on the way
 * has a member of its own. USES is a set of `enum use`. ENTRY is what entry_describe() said before the first use.
 * If the tracer cannot attach, or is killed, there is no report, and the command runs on. */
#pragma once

#include "base/text.h"

/* In the environment. The command's own changes to it travel as OBSERVER_CHANGE with 0, 1, 2... appended, so that its
 * LD_PRELOAD and the like do not apply to the observer. */
#define OBSERVER_PROGRAM "PLUMBLINE_OBSERVE_PROGRAM"
#define OBSERVER_REPORT "PLUMBLINE_OBSERVE_REPORT"
#define OBSERVER_USAGE "PLUMBLINE_OBSERVE_USAGE"
#define OBSERVER_CHANGE "PLUMBLINE_OBSERVE_CHANGE_"

/* sitecustomize.py probes this path just before Python lists a folder to look for modules in it. */
#define IMPORT_MARK "/proc/plumbline-import"

enum use {
    USE_PROBED = 1,    /* the command asked what kind of entry is there */
    USE_EXAMINED = 2,  /* it asked for the size, time or mode, which stand for the content */
    USE_READ = 4,      /* it ran the file or opened it to read, or tried to, before any USE_REPLACED */
    USE_LISTED = 8,    /* it read the folder's names */
    USE_SEARCHED = 16, /* it read them only to find Python modules */
    USE_WRITTEN = 32,  /* it changed the entry, its content or its metadata */
    USE_REPLACED = 64, /* it also created, emptied or removed it, so nothing is left of what was there */
    USE_FILLED = 128,  /* it added a name to the folder, or removed one */
};

#define ENTRY_ABSENT "absent"
#define ENTRY_FILE "file"
#define ENTRY_FOLDER "folder"
#define ENTRY_LINK "link to "
#define ENTRY_SPECIAL "special"

/* What is at a path, apart from its content: one of the words above, a link's with its target, or an error's text. */
const char *entry_describe(struct arena *arena, const char *path);
