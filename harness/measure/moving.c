#include "harness/measure/moving.h"

#include "harness/build/bundle.h"
#include "harness/measure/series.h"
#include "harness/measure/turns.h"
#include "harness/suite/kind.h"
#include "harness/worker/movable.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, LINES_IN_PAGE = 64 };
/* A copy that hangs is only given up, so it need not be waited for as long as a kernel is. */
static const double LEAST_TIMEOUT = 2, CALLS_IN_TIMEOUT = 100;
/* Of one side in a pair: its checks, and a turn in each phase. */
static const double START_SECONDS = 2e-3, LEAST_CALLS = 3 + 2 * CODE_PHASES;

struct movable_code {
    int fd; /* of the file that harness/worker/movable.h describes */
};

bool moving_applies(const struct program *program) {
    return program->library && !program->kind->run;
}

double moving_least_seconds(double call, double set_up) {
    return LEAST_PAIRS * 2 * (START_SECONDS + set_up + LEAST_CALLS * call);
}

static void close_code(void *code) {
    close(((struct movable_code *)code)->fd);
}

static bool add_library(const struct movable_code *code, const char *path, struct error *err) {
    SCRATCH_ARENA(arena);
    struct fixups fixups;
    if (!fixups_find(&arena, &fixups, path, err)) return false;
    size_t size = movable_library_size(fixups.count);
    struct movable_library *library = arena_alloc(&arena, 1, size);
    snprintf(library->path, sizeof library->path, "%s", path);
    library->code = fixups.code;
    library->jump_tables = fixups.jump_tables;
    library->count = fixups.count;
    for (size_t i = 0; i < fixups.count; i++) library->displacements[i] = fixups.displacements[i];
    return write(code->fd, library, size) == (ssize_t)size || fail_errno(err, "cannot note how to move code");
}

static bool has_library(const struct artifact *artifact, const struct component *library) {
    for (size_t i = 0; i < artifact->libraries.count; i++) {
        const struct component *own = &artifact->libraries.items[i];
        if (text_equal(own->name, library->name) && text_equal(own->version, library->version)) return true;
    }
    return false;
}

/* A library that both sides have alike brings both the same luck. Runtimes with threads of their own cannot move. */
bool moving_plan(struct side *side, const struct artifact *own, const struct artifact *other, double call,
                 struct error *err) {
    if (!moving_applies(side->program)) return fail(err, ERR_FAILED, "its kind runs no library");
    side->set_up_timeout = side->timeout;
    side->timeout = fmin(side->timeout, fmax(LEAST_TIMEOUT, CALLS_IN_TIMEOUT * call));
    struct movable_code *code = arena_alloc(side->arena, 1, sizeof *code);
    code->fd = memfd_create("plumbline-fixups", MFD_CLOEXEC);
    if (code->fd < 0) return fail_errno(err, "cannot note how to move code");
    side->movable = arena_own(side->arena, code, close_code);
    if (!add_library(code, side->program->library, err)) return false;
    for (size_t i = 0; i < own->libraries.count; i++) {
        const struct component *library = &own->libraries.items[i];
        if (text_equal(library->version, SYSTEM_LIBRARY) || has_library(other, library)) continue;
        const char *path = path_join(side->arena, side->program->libraries, library->name);
        if (!strings_contain(side->program->runtime, path) && !add_library(code, path, err))
            return fail_context(err, "%s", library->name);
    }
    return true;
}

static bool offer_code(struct sample *sample, struct error *err) {
    struct side *side = sample->side;
    return worker_ask_with_file(&side->worker, (struct request){.operation = OP_MOVABLE}, side->movable->fd,
                                side->timeout, err);
}

bool moving_prepare(struct trial *trial, struct error *err) {
    trial->rounds.code_moves = trial->samples[HEAD].side->movable != NULL;
    for (size_t i = 0; trial->rounds.code_moves && i < trial->count; i++)
        if (!turns_step(offer_code, &trial->samples[i], err)) return false;
    return true;
}

/* Both sides get the same place, so where their code is alike, its luck cancels within the round. */
void moving_choose_place(struct trial *trial) {
    if (!trial->rounds.code_moves) return;
    size_t phase = (trial->number + trial->rounds.count) % CODE_PHASES;
    uint64_t line = 1 + random_below(&trial->random, LINES_IN_PAGE);
    for (size_t i = 0; i < trial->count; i++)
        trial->samples[i].side->code_offset = (unsigned)(line * CACHE_LINE + phase * CACHE_LINE / CODE_PHASES);
}
