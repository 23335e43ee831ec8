/* Measures a roof. All threads follow one timetable by the clock, and book their work to its slots. A slot's sum is
 * therefore work that was done at the same time, on cores of any mix of speeds, and the best slot is the roof. */
#include "base/clock.h"
#include "base/process.h"
#include "harness/roof/roof.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* With one 512-bit pipeline, two of 256 bits at their higher clock are faster, so the second widest unit runs too. */
enum { UNITS_TRIED = 2, MOST_PROBES = UNITS_TRIED * PRECISION_COUNT + MOST_LEVELS * PATTERN_COUNT };
/* Each probe has a turn of a few slots in each pass, so that one burst of noise does not spoil it. */
enum { PASSES = 3, SLOTS = 16, MOST_PASSES = 30 };
/* Between two readings of the clock. */
enum { CHUNK_ROUNDS = 8192, CHUNK_BYTES = 2 << 20 };
static const double SLOT_SECONDS = 0.25e-3, UNDISTURBED_SHARE = 0.9;

struct probe {
    const struct vector_unit *unit;
    enum precision precision;
    const struct memory_level *level; /* NULL for arithmetic */
    enum pattern pattern;
};

/* What the measuring process leaves for its parent. */
struct findings {
    double best[MOST_PROBES]; /* a second */
    bool disturbed;
    int error; /* an errno */
};

struct team {
    const struct roof *roof;
    struct vector_unit units[MOST_VECTOR_UNITS];
    struct probe probes[MOST_PROBES];
    size_t probe_count, first_probe;
    pthread_barrier_t barrier;
    struct member *members;
    size_t member_count;
    double start; /* of the pass */
    bool finished;
    unsigned passes;
    struct findings *findings;
};

struct member {
    struct team *team;
    int cpu;
    char *buffers[MOST_LEVELS];
    size_t cursors[MOST_LEVELS];
    double work[MOST_PROBES][SLOTS]; /* in this pass */
    double cpu_share;                /* of this pass */
};

static void plan_probes(struct team *team) {
    size_t units = vector_units(team->units);
    for (size_t i = 0; i < units && i < UNITS_TRIED; i++)
        for (enum precision precision = FLOAT32; precision < PRECISION_COUNT; precision++)
            team->probes[team->probe_count++] = (struct probe){&team->units[i], .precision = precision};
    for (size_t i = 0; i < team->roof->level_count; i++)
        for (enum pattern pattern = PATTERN_READ; pattern < PATTERN_COUNT; pattern++)
            team->probes[team->probe_count++] =
                (struct probe){team->units, .level = &team->roof->levels[i], .pattern = pattern};
}

__attribute__((noreturn)) static void give_up(struct team *team, int error) {
    team->findings->error = error;
    _exit(1);
}

/* Each thread touches its own buffers first, which puts them on its NUMA node. */
static void settle(struct member *member) {
    const struct roof *roof = member->team->roof;
    cpu_set_t *cpus = checked(CPU_ALLOC(member->cpu + 1));
    size_t size = CPU_ALLOC_SIZE(member->cpu + 1);
    CPU_ZERO_S(size, cpus);
    CPU_SET_S(member->cpu, size, cpus);
    if (sched_setaffinity(0, size, cpus) != 0) give_up(member->team, errno);
    CPU_FREE(cpus);
    for (size_t i = 0; i < roof->level_count; i++) {
        size_t bytes = roof->levels[i].probe_bytes;
        char *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (buffer == MAP_FAILED) give_up(member->team, errno);
        madvise(buffer, bytes, MADV_HUGEPAGE);
        /* Not zeros, whose stores some CPUs drop. */
        member->buffers[i] = memset(buffer, 0x3f, bytes);
    }
}

static double compute_chunk(const struct probe *probe) {
    static const _Alignas(64) char factor[MOST_VECTOR_BYTES];
    static _Thread_local _Alignas(64) char sums[MOST_SUMS * MOST_VECTOR_BYTES];
    probe->unit->multiply_add[probe->precision](sums, factor, CHUNK_ROUNDS);
    return CHUNK_ROUNDS * flops_per_round(probe->unit, probe->precision);
}

/* Goes on where the level's last chunk ended, so that nothing is met again sooner than its size implies. */
static double stream_chunk(struct member *member, const struct probe *probe) {
    size_t level = (size_t)(probe->level - member->team->roof->levels), stride = probe->level->probe_bytes / STREAMS;
    size_t *cursor = &member->cursors[level], length = stride - *cursor, times = 1;
    if (length > CHUNK_BYTES / STREAMS) length = CHUNK_BYTES / STREAMS;
    if (length == stride) times = CHUNK_BYTES / STREAMS / stride;
    probe->unit->stream[probe->pattern](member->buffers[level] + *cursor, stride, length, times);
    *cursor = (*cursor + length) % stride;
    return (double)(times * length) * bytes_moved(probe->pattern);
}

static void take_turn(struct member *member, const struct probe *probe, double *slots, double start) {
    for (int slot = 0; slot < SLOTS; slot++) slots[slot] = 0;
    for (double from = (clock_now() - start) / SLOT_SECONDS; from < SLOTS;) {
        double work = probe->level ? stream_chunk(member, probe) : compute_chunk(probe);
        double to = (clock_now() - start) / SLOT_SECONDS;
        /* A chunk is shared out among the slots that it overlaps. */
        for (int slot = (int)from; slot < to && slot < SLOTS; slot++)
            slots[slot] += to > from ? work * (fmin(to, slot + 1) - fmax(from, slot)) / (to - from) : work;
        from = to;
    }
}

static double thread_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void run_pass(struct member *member) {
    struct team *team = member->team;
    double used = thread_seconds();
    for (size_t turn = 0; turn < team->probe_count; turn++) {
        size_t i = (team->first_probe + turn) % team->probe_count;
        take_turn(member, &team->probes[i], member->work[i], team->start + (double)turn * SLOTS * SLOT_SECONDS);
    }
    member->cpu_share = (thread_seconds() - used) / (clock_now() - team->start);
}

/* A turn in memory starts with caches that owe it no stores, so only the second half counts, as one. */
static double best_rate(const struct team *team, size_t probe) {
    const struct memory_level *level = team->probes[probe].level;
    bool is_memory = level && !level->capacity;
    size_t width = is_memory ? SLOTS / 2 : 1;
    double best = 0;
    for (size_t first = is_memory ? width : 0; first < SLOTS; first += width) {
        double sum = 0;
        for (size_t m = 0; m < team->member_count; m++)
            for (size_t slot = first; slot < first + width; slot++) sum += team->members[m].work[probe][slot];
        best = fmax(best, sum / ((double)width * SLOT_SECONDS));
    }
    return best;
}

/* On a busy machine a probe can miss all its turns, and the passes then go on. The scheduler's slices keep step with
 * the turns, so the next pass begins with such a probe. */
static void add_up_pass(struct team *team) {
    struct findings *findings = team->findings;
    bool complete = true, disturbed = false;
    for (size_t i = 0; i < team->probe_count; i++) {
        findings->best[i] = fmax(findings->best[i], best_rate(team, i));
        if (complete && findings->best[i] <= 0) team->first_probe = i;
        complete &= findings->best[i] > 0;
    }
    for (size_t m = 0; m < team->member_count; m++) disturbed |= team->members[m].cpu_share < UNDISTURBED_SHARE;
    findings->disturbed &= disturbed;
    team->finished = ++team->passes >= PASSES && complete;
    if (!team->finished && team->passes == MOST_PASSES) give_up(team, EBUSY);
}

static void *run_member(void *context) {
    struct member *member = context;
    struct team *team = member->team;
    settle(member);
    for (bool first = true;; first = false) {
        pthread_barrier_wait(&team->barrier);
        if (member == team->members && !first) add_up_pass(team);
        if (member == team->members) team->start = clock_now();
        pthread_barrier_wait(&team->barrier);
        if (team->finished) return NULL;
        run_pass(member);
    }
}

__attribute__((noreturn)) static void run_team(struct team *team) {
    struct arena arena = {0};
    for (int cpu = -1; (cpu = hwloc_bitmap_next(team->roof->cpus, cpu)) >= 0;)
        *ARENA_PUSH(&arena, team->members, team->member_count) = (struct member){team, .cpu = cpu};
    pthread_barrier_init(&team->barrier, NULL, (unsigned)team->member_count);
    for (size_t i = 1; i < team->member_count; i++) {
        int error = pthread_create(&(pthread_t){0}, NULL, run_member, &team->members[i]);
        if (error) give_up(team, error);
    }
    run_member(team->members);
    _exit(0);
}

/* In a process of its own, so that a container's limit on memory ends only that. */
static bool run_apart(struct team *team, struct error *err) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) run_team(team);
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) team->findings->error = errno;
    if (team->findings->error) return fail(err, ERR_FAILED, "%s", strerror(team->findings->error));
    if (!status) return true;
    SCRATCH_ARENA(arena);
    return fail(err, ERR_FAILED, "the process that measures it %s", process_describe_end(&arena, status));
}

static void raise_roof(struct roof *roof, const struct probe *probe, double rate) {
    if (probe->level) {
        struct memory_level *level = &roof->levels[probe->level - roof->levels];
        if (probe->pattern == PATTERN_READ) level->read = fmax(level->read, rate);
        level->bandwidth = fmax(level->bandwidth, rate);
    } else if (rate > roof->gflops[probe->precision]) {
        roof->gflops[probe->precision] = rate;
        if (probe->precision == FLOAT32) roof->instructions = probe->unit->name;
    }
}

bool roof_measure(struct roof *roof, struct error *err) {
    struct team team = {.roof = roof};
    team.findings = mmap(NULL, sizeof *team.findings, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (team.findings == MAP_FAILED) return fail(err, ERR_FAILED, "%s", strerror(errno));
    team.findings->disturbed = !roof->measurements || roof->disturbed;
    plan_probes(&team);
    bool ok = run_apart(&team, err);
    for (size_t i = 0; ok && i < team.probe_count; i++)
        raise_roof(roof, &team.probes[i], 1e-9 * team.findings->best[i]);
    if (ok) roof->disturbed = team.findings->disturbed;
    roof->measurements += ok;
    munmap(team.findings, sizeof *team.findings);
    return ok;
}
