/* The parts of bench-worker. A worker serves one job for its whole life, so each part keeps its state in statics. */
#pragma once

#include "harness/worker/caller.h"

/* timing.c: loads the job's kernel and binds it to the pages. *library is the kernel's handle from dlopen, if any. */
bool timing_open(struct arena *arena, void **library, const struct worker_job *opened, char *mapped, struct error *err);
/* These serve OP_RUN and OP_ENGINE. */
bool timing_run(const struct request *request, struct run_reply *reply, struct error *err);
bool timing_run_engine(const struct request *request, struct run_reply *reply, struct error *err);
/* Serves OP_SET_UP and OP_TEAR_DOWN. */
bool timing_change_state(const struct request *request, struct reply *reply, struct error *err);
/* Whether the main thread is in the timed part of a batch. A signal's handler may ask. */
bool timing_is_in_call(void);

/* sampler.c: serves OP_SAMPLE. `folder` holds the build's own libraries, and may be NULL. */
bool sampler_run(const struct request *request, const char *folder, struct sample_reply *reply, struct error *err);

/* Serves OP_COUNT. */
bool timing_count(int file, struct error *err);
/* Serves OP_KERNELS. */
bool timing_kernels(const struct request *request, struct reply *reply, struct error *err);

/* mapping.c: the pages that hold the kernel's buffers. Returns their address, or NULL. Closes the descriptor. */
char *mapping_open(const struct worker_job *opened, int fd, struct error *err);
/* Maps their twin too. NULL if it cannot take their place, as when the kernel has locked a part of a buffer. */
struct handover *mapping_open_twin(int fd);
/* Puts each buffer of the pages, or that of their twin, at its address. */
bool mapping_choose(enum twin_use use, struct error *err);

/* slices.c: shares the CPUs with another worker, in turns that are shorter than a call. A timer's signal stops all
 * threads wherever they are, and the other worker's go on. */

/* False if the system has no timer to spare. */
bool slices_open(struct handover *shared);
/* Returns when it is this worker's turn. */
void slices_begin(const struct request *request);
/* Waits for the other worker to finish too. Returns false if this thread has waited for anything else since
 * slices_begin(), or if the other worker has left a turn unanswered. */
bool slices_end(void);

/* memory.c: the most memory that was in use between the two calls, beyond what was before; negative if the system does
 * not tell. If programs were launched, the largest of their processes is added. */
void memory_watch(bool exactly);
double memory_peak(void);

/* flush.c: writes the bytes back to memory and drops them from the caches of every core, and waits for that. */
void flush_from_caches(void *start, size_t length);

/* counters.c: the event counters of one pass, over all threads of the worker. */

/* Starts as many of the job's counters as can run at once, says what became of each, and returns their number. */
size_t counters_open(const struct worker_job *job, struct counter_state *states);
/* Adds `sign` times each running counter's reading to its total. */
bool counters_add(double *totals, int sign, struct error *err);

/* bench-counters.so exports one of these as papi_counters. PAPI takes milliseconds to load, which a worker that
 * counts nothing should not pay. */
struct counter_module {
    void (*add)(const char *name, struct counter_state *state);
    bool (*start)(struct error *err);
    bool (*read)(long long *values, struct error *err); /* those counting, in the order added */
};

/* counting.c: exact counts of what a call executes. The first two do nothing unless the job names a "count_module". */

bool counting_open(const struct worker_job *opened, struct error *err);
/* Call this once the kernel is loaded, and before anything is allocated for its calls. */
void counting_settle_heap(void);
/* Makes one counted call. Closes the file. */
bool counting_run(const struct caller *caller, void *bound, const char *pages, int file, struct error *err);

/* bench-count.so exports one of these as count_module. It needs Zydis, which other workers should not load. */
struct count_module {
    void (*settle_heap)(void);
    /* Reads a plan from the file, makes call(context), and writes a report. False if the file fails. */
    bool (*count)(const struct worker_job *job, const char *pages, int file, void (*call)(void *), void *context);
};

/* runtimes.c: sets the thread count of each threading runtime that the kernel loaded. */
void runtimes_set_threads(void *library, unsigned threads);
/* Reads the counts back, and returns how many runtimes were found. */
size_t runtimes_get_threads(struct runtime_threads *found);
/* Lists the threads that live now, but for the main one, and returns their number. */
enum { MOST_THREADS = 1024 };
size_t runtimes_other_threads(pid_t ids[MOST_THREADS]);

/* libraries.c: call this before the kernel is loaded. The shared libraries that are there by then are our own. */
void libraries_count_own(void);
/* Puts the paths of the others into the reply. */
bool libraries_list(struct reply *reply, struct error *err);

/* Speed depends on the physical address of code: on AMD's Zen 3, by several percent for a loop that streams through
 * memory. A file in the page cache has the same addresses in every process, so two copies of one file would differ
 * every time. With new pages that bias becomes noise, which averages out. */

/* Gives the code and constants of the libraries under `folder` new physical pages. */
void libraries_renew_pages(const char *folder);
/* Does that once more for those with little code. */
void libraries_move_code(void);

/* copies.c: runs the kernel from a copy of its code, at another address. Its data stays where it is. */

/* Serves OP_MOVABLE, for the libraries under `folder`. Closes the descriptor. */
bool copies_open(struct arena *arena, const char *folder, int fd, struct error *err);
/* Makes new copies, in which the kernel's entry has that offset in its page and other libraries are shifted by it.
 * Pointers to the code follow if they lie in the libraries' own data, or in the first KiB of the handle. Any other
 * crashes the worker when it is used. */
bool copies_move(unsigned offset, struct error *err);
