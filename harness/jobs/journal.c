#include "harness/jobs/journal.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/members.h"
#include "results/runfile/read.h"
#include "results/store/store.h"

#include <unistd.h>

/* Each line of a journal is an object with one of the keys "begin", "case", "end" and "spooled". */

#define DESTINATION(name) MEMBER(struct destination, name)

static const struct json_member destination_members[] = {
    DESTINATION(spool), DESTINATION(store), DESTINATION(anchors), DESTINATION(shared_anchors), {0}};

/* Takes the caller's reference. It starts with a newline too, so that a line cut short by a full disk spoils no other.
 */
static bool append(struct journal *journal, json_t *line, struct error *err) {
    SCRATCH_ARENA(arena);
    const char *text = json_format(&arena, json_own(&arena, line));
    return !journal->file || (fprintf(journal->file, "\n%s", text) >= 0 && fflush(journal->file) == 0) ||
           fail_errno(err, "cannot write %s", journal->path);
}

bool journal_open(struct journal *journal, const char *data, struct destination destination, const struct run *run,
                  struct error *err) {
    *journal = (struct journal){.data = data, .destination = destination, .id = run->id};
    struct arena *arena = &journal->arena;
    if (!destination.spool && !destination.store) return true;
    journal->path = arena_printf(arena, "%s/pending/%s.jsonl", data, run->id);
    if (!folder_make(path_parent(arena, journal->path), err) || !file_lock(arena, journal->path, NULL, err))
        return false;
    if (!(journal->file = fopen(journal->path, "ae"))) return fail_errno(err, "cannot write %s", journal->path);
    return append(journal,
                  json_pack("{ssso}", "begin", run_format(arena, run), "destination",
                            members_json(destination_members, &destination)),
                  err);
}

static void forget_move(struct journal *journal, const char *id) {
    size_t at = 0;
    while (at < journal->move_count && !text_equal(journal->moved.items[at], id)) at++;
    if (at == journal->move_count) return;
    journal->moves[at] = journal->moves[--journal->move_count];
    journal->moved.items[at] = journal->moved.items[--journal->moved.count];
}

/* Takes a case and its line. */
static bool note_move(struct journal *journal, const struct case_result *result, const json_t *line,
                      struct error *err) {
    struct arena *arena = &journal->arena;
    struct anchor_move move = {0};
    json_t *json = json_object_get(line, "move");
    bool is_ok = result->status == CASE_OK;
    if (json_is_true(json_object_get(line, "again")) && (json || !is_ok)) forget_move(journal, result->id);
    if (!json || !is_ok) return true;
    if (!anchor_move_read(arena, &move, json_own(arena, json_incref(json)), err)) return false;
    *ARENA_PUSH(arena, journal->moves, journal->move_count) = move;
    strings_push(arena, &journal->moved, arena_strdup(arena, result->id));
    return true;
}

bool journal_add_case(struct journal *journal, const struct run *run, const struct case_result *result, bool again,
                      const struct anchor_move *move, struct error *err) {
    json_t *line = json_pack("{sosfsfsbso*}", "case", case_json(result), "duration", run->duration, "budget_used",
                             run->budget.used, "again", again, "move", move ? anchor_move_json(move) : NULL);
    bool noted = note_move(journal, result, line, err);
    return append(journal, line, err) && noted;
}

static bool spool(struct journal *journal, struct error *err) {
    struct arena *arena = &journal->arena;
    const char *prefix = journal->destination.spool;
    if (!prefix || journal->is_spooled) return true;
    const char *path = arena_printf(arena, "%s%s.json", path_join(arena, journal->data, prefix), journal->id);
    if (!folder_make(path_parent(arena, path), err) ||
        !file_write_durably(path, journal->text, strlen(journal->text), err))
        return false;
    /* Without this line the run may be sent twice, and a collector stores it once even so. */
    append(journal, json_pack("{sb}", "spooled", true), ERROR_IGNORED);
    return true;
}

/* The spool comes first: a run that is in the store is not measured again, and so would never be sent. */
static bool spool_and_store(struct journal *journal, struct error *err) {
    SCRATCH_ARENA(arena);
    struct store *store = NULL;
    enum store_outcome outcome;
    bool is_stored = false;
    if (!journal->destination.store) return spool(journal, err);
    bool ok = store_open(&arena, &store, journal->data, STORE_WRITABLE, err) &&
              store_has_run(store, &is_stored, journal->id, err) &&
              (is_stored ||
               (spool(journal, err) && store_add_run(store, &outcome, journal->text, strlen(journal->text), err)));
    return ok || fail_context(err, "storing the run");
}

bool run_keep(const char *data, struct destination destination, const char *id, const char *text, struct error *err) {
    struct journal journal = {.data = data, .destination = destination, .id = id, .text = text};
    bool ok = spool_and_store(&journal, err);
    journal_close(&journal, false);
    return ok;
}

static bool move_anchors(struct journal *journal, struct error *err) {
    struct arena *arena = &journal->arena;
    const char *own = journal->destination.anchors, *shared = journal->destination.shared_anchors;
    return !journal->move_count ||
           anchors_move(path_join(arena, journal->data, own), shared, journal->moves, journal->move_count, err);
}

/* Takes the run file, or NULL if the journal has it already. */
static bool take_steps(struct journal *journal, const char *text, struct error *err) {
    if (text) journal->text = text;
    return (!text || append(journal, json_pack("{ss}", "end", text), err)) && spool_and_store(journal, err) &&
           move_anchors(journal, err);
}

static bool remove_journal(const struct journal *journal, struct error *err) {
    return unlink(journal->path) == 0 || fail_errno(err, "cannot remove %s", journal->path);
}

bool journal_commit(struct journal *journal, const char *text, struct error *err) {
    return !journal->file || (take_steps(journal, text, err) && remove_journal(journal, err)) ||
           fail_hint(err, "the run is kept in %s, and the next bench-run finishes recording it", journal->path);
}

void journal_close(struct journal *journal, bool discard) {
    if (discard && journal->path) unlink(journal->path);
    if (journal->file) fclose(journal->file);
    arena_free(&journal->arena);
}

/* The run gets the cases so far, and stands for the whole until an "end" gives that. */
static bool read_line(struct arena *arena, struct journal *journal, struct run *run, const json_t *line,
                      struct error *err) {
    const char *begin = json_get_text(line, "begin"), *end = json_get_text(line, "end");
    journal->is_spooled |= json_is_true(json_object_get(line, "spooled"));
    if (begin) members_read(arena, destination_members, &journal->destination, json_object_get(line, "destination"));
    if (end) journal->text = end;
    if (begin || end) return run_parse(arena, run, begin ? begin : end, strlen(begin ? begin : end), err);
    if (!run->id || !json_object_get(line, "case")) return true;
    run->interrupted = true;
    run->duration = json_get_number(line, "duration");
    run->budget.used = json_number_value(json_object_get(line, "budget_used"));
    struct case_result result = {0};
    if (!case_parse(arena, &result, json_object_get(line, "case"), err)) return false;
    size_t at = json_is_true(json_object_get(line, "again")) ? 0 : run->case_count;
    while (at < run->case_count && !text_equal(run->cases[at].id, result.id)) at++;
    *(at < run->case_count ? &run->cases[at] : ARENA_PUSH(arena, run->cases, run->case_count)) = result;
    return note_move(journal, &result, line, err);
}

/* A line that is no JSON was being written when its process ended. */
static bool read_journal(struct arena *arena, struct journal *journal, struct run *run, struct error *err) {
    char *text = NULL;
    if (!file_read(arena, &text, NULL, journal->path, SIZE_MAX, err)) return false;
    struct strings lines = strings_split(arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        json_t *line = NULL;
        if (json_parse(arena, &line, lines.items[i], strlen(lines.items[i]), "", err) &&
            !read_line(arena, journal, run, line, err))
            return false;
    }
    return true;
}

static bool recover(struct arena *arena, struct journal *journal, const struct late_report *report, struct error *err) {
    struct run run = {0};
    bool is_busy = false;
    if (!file_try_lock(&journal->arena, &is_busy, journal->path, err)) return is_busy;
    if (!read_journal(arena, journal, &run, err)) return false;
    if (!run.case_count) return remove_journal(journal, err);
    if (!(journal->file = fopen(journal->path, "ae"))) return fail_errno(err, "cannot write %s", journal->path);
    journal->id = run.id;
    if (!take_steps(journal, journal->text ? NULL : run_format(arena, &run), err)) return false;
    /* A run that is not stored here is reported where it is sent. */
    bool is_reported = !journal->destination.store || !journal->move_count || late_report_add(report, &run);
    return !is_reported || remove_journal(journal, err);
}

bool journals_recover(const char *data, const struct late_report *report, struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings ids = {0};
    if (!folder_list_stems(&arena, &ids, path_join(&arena, data, "pending"), ".jsonl", err)) return false;
    for (size_t i = 0; i < ids.count; i++) {
        struct journal journal = {.data = data,
                                  .path = arena_printf(&arena, "%s/pending/%s.jsonl", data, ids.items[i])};
        bool ok = recover(&arena, &journal, report, err);
        journal_close(&journal, false);
        if (ok) continue;
        if (err->kind == ERR_INPUT) err->kind = ERR_SYSTEM;
        error_set_hint(err, "mend the cause, or delete %s to give that run up", journal.path);
        return fail_context(err, "recording a run that was cut short");
    }
    return true;
}
