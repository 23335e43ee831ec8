/* What bench-run and bench-worker say to each other, over a packet socket of its own because kernels print.
 * Each request gets one reply. Both programs come from one build, so plain structs will do. */
#pragma once

#include "harness/worker/arg.h"

#include <stdatomic.h>
#include <sys/types.h>

enum { WORKER_SOCKET = 3, MOST_BATCHES = 256, MOST_TURN_BATCHES = 4, REPLY_MAGIC = 0x706c756d };

/* Raise this with any change here, so that a stray worker of another build is refused. */
enum { PROTOCOL_VERSION = 7 };

enum operation {
    OP_OPEN,    /* followed by a job, with the descriptor of the pages; replies with a counter_state for each counter */
    OP_RUN,     /* replies with a run_reply */
    OP_ENGINE,  /* has Google Benchmark time the kernel; replies with a run_reply of one batch */
    OP_SAMPLE,  /* as OP_RUN, and replies with a sample_reply */
    OP_THREADS, /* replies with a runtime_threads for each threading runtime that the kernel loaded */
    OP_LIBRARIES, /* replies with the paths of the libraries that the kernel brought in, each ended by a NUL */
    OP_TWIN,      /* with the descriptor of the pages' twin; replies with a count of 1 if the worker can switch to it */
    OP_COUNT,     /* with the descriptor of a file; makes one counted call, as counting.h says */
    OP_MOVABLE,   /* with the descriptor of a file that tells how to move the code: see movable.h */
    OP_SET_UP,    /* before any call; replies with a run_reply's `wall`, and a count of 1 if there is a set-up */
    OP_TEAR_DOWN, /* after the last call; replies likewise */
    OP_KERNELS,   /* calls a model; replies with a line of a call's nanoseconds, and "CALLS NANOSECONDS NAME" for each
                     kernel */
};

/* Two workers that run in slices pass their CPUs back and forth through this. It lies just behind the pages' twin. */
struct handover {
    atomic_uint turn;        /* the place of the worker that may run, or ANY_PLACE */
    atomic_bool finished[2]; /* by place */
};
enum { ANY_PLACE = 2 };

/* The buffers for which a worker takes those of the pages' twin, at the same addresses. */
enum twin_use { TWIN_FOR_NONE, TWIN_FOR_OUTPUTS, TWIN_FOR_ALL };

/* To be exact, the worker must keep all memory that is freed, which changes the time of later calls. */
enum memory_watch { MEMORY_UNWATCHED, MEMORY_ROUGHLY, MEMORY_EXACTLY };

struct request {
    enum operation operation;
    uint32_t batches;
    uint64_t calls;       /* in each batch */
    double min_time;      /* for OP_ENGINE */
    double interval;      /* for OP_SAMPLE: the seconds between two samples of a thread; 0 for no samples */
    bool move_code;       /* to new physical pages, before anything else */
    bool warm_first;      /* start with one untimed call */
    bool own_time;        /* tell how long other programs had the CPU, and whether the kernel waited */
    unsigned code_offset; /* above 0, in place of `move_code`: see copies_move() */
    enum twin_use twin;
    enum memory_watch memory;
    double slice;   /* if above 0: let the other worker run whenever about so many seconds have passed */
    unsigned place; /* among those two workers */
    bool count;     /* read the counters around the timed calls */
};

struct job_arg {
    char type[16];
    enum role role;
    size_t rank;
    int64_t shape[MOST_DIMENSIONS];
    int64_t strides[MOST_DIMENSIONS]; /* in elements; 0 for a dense row-major buffer */
    size_t bytes;                     /* with the gaps between the strides */
    size_t offset;                    /* of the buffer in the pages */
    size_t stride;                    /* inout: from one copy to the next */
    size_t pristine;                  /* inout: the offset of the content to restore */
    uint64_t scalar;                  /* the bytes of a scalar's value, or of the literal */
    bool has_literal;                 /* a return value that every request must leave */
};

struct worker_job {
    uint32_t version;
    size_t pages_size;
    uintptr_t pages_address; /* a wish */
    unsigned threads;
    bool cold;
    size_t copies; /* of each inout buffer */
    size_t arg_count;
    struct job_arg args[MOST_ARGS + 1];
    char words[16384]; /* key, NUL, value, NUL, and so on; a key may repeat */
};

/* Fails with ERR_FAILED when the words are full. */
bool job_add(struct worker_job *job, const char *key, const char *value, struct error *err);
/* The value at that occurrence of the key, or NULL. */
const char *job_get(const struct worker_job *job, const char *key, size_t occurrence);

struct counter_state {
    enum { COUNTER_COUNTING, COUNTER_DEFERRED, COUNTER_ABSENT } state; /* deferred: it needs another pass */
    bool nanoseconds;
    char reason[256];
};

struct run_reply {
    double wall;    /* the whole request, with restoring and flushing */
    uint64_t calls; /* in each batch */
    bool preempted; /* the system gave one of our CPUs to another thread during the batches */
    bool waited;    /* with own_time: the kernel slept or blocked. In slices, also: the other worker did not answer */
    double peak_memory; /* with `memory`: the most bytes that the request had in use; negative if that is unknown */
    double counts[MOST_COUNTERS];
    double lost[MOST_BATCHES];    /* with own_time: the part of each batch that went to other programs */
    double seconds[MOST_BATCHES]; /* the timed part of each batch */
};

enum { MOST_PC_SAMPLES = 2560, MOST_SAMPLED_LIBRARIES = 64 };

/* An address as in the symbols of its library, which is given by its place in the reply. */
struct code_address {
    uint32_t address;
    uint8_t library; /* from 1; 0 for code in no file, or for no address at all */
};

/* Where a thread was when its timer rang. */
struct pc_sample {
    struct code_address at;
    struct code_address caller; /* where `at` is outside the build's own libraries: the last byte of their call */
    uint16_t thread;            /* 0 is the main one */
    bool in_system_call;
    bool met_subnormals; /* since the thread's last sample, and without flushing them to zero */
};

struct sample_reply {
    struct run_reply run;
    double cpu_seconds, main_cpu_seconds; /* of all threads, and of the main one */
    long page_faults;
    long sleeps; /* of the main thread */
    unsigned threads;
    size_t count;
    struct pc_sample samples[MOST_PC_SAMPLES];
    char libraries[8192]; /* their paths, each ended by a NUL; that of the worker itself is empty */
};

struct runtime_threads {
    char name[16];
    int threads;
    char schedule[32]; /* OpenMP's, for loops that leave it to run time */
};

struct reply {
    uint32_t magic; /* REPLY_MAGIC; a kernel can write to any descriptor */
    bool ok;
    pid_t pid;    /* the worker's, which under a profiler is not the process that was started */
    size_t count; /* of the items or bytes in the body */
    union {
        struct error err;
        struct counter_state counters[MOST_COUNTERS];
        struct run_reply run;
        struct sample_reply sampled;
        struct runtime_threads runtimes[8];
        char text[65536];
    };
};

/* True for a variable that threads_environment() sets or removes. */
bool threads_own_variable(const char *name);
/* Tells every runtime that we know how many threads to start, and to leave their pinning alone. */
struct strings threads_environment(struct arena *arena, unsigned threads);
