/* A run comes home. The machine keeps its copy until ours is on disk. */
#include "harness/remote/parts.h"
#include "results/runfile/read.h"

#include <stdlib.h>

static bool receive(struct arena *arena, struct stint *stint, const char **text, struct run *run, struct error *err) {
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = checked(open_memstream(&bytes, &length));
    bool ok = message_receive_file(stint->connection.link, memory, "a run file", RUN_SIZE_LIMIT, err);
    fclose(memory);
    *text = arena_own(arena, bytes, free);
    if (!ok) return false;
    if (run_parse(arena, run, *text, length, err))
        return text_equal(run->machine, stint->assignment->machine->name) ||
               fail(err, ERR_SYSTEM, "it sent a run of the machine %s", run->machine);
    err->kind = ERR_SYSTEM;
    return fail_context(err, "reading a run that it sent");
}

static bool keep(const struct stint *stint, const json_t *message, const struct run *run, const char *text,
                 struct error *err) {
    const struct dispatch *dispatch = stint->assignment->dispatch;
    const char *order = json_get_text(message, "order");
    bool is_awaited = dispatch->order.kind != ORDER_HISTORY && order && text_equal(order, dispatch->journal.order);
    return (!json_is_true(json_object_get(message, "stored")) ||
            reporters_keep(&dispatch->session->options.report, run, text, err)) &&
           (!is_awaited || journal_write(&dispatch->journal, stint->assignment->machine, run->id, text, err));
}

bool arrival_take(struct stint *stint, const json_t *message, struct error *err) {
    struct arena arena = {0};
    struct run run;
    const char *text = NULL;
    bool ok = receive(&arena, stint, &text, &run, err) && keep(stint, message, &run, text, err) &&
              message_send(stint->connection.link, json_pack("{ss}", "type", "kept"), err);
    stint->assignment->dispatch->has_news = true;
    arena_free(&arena);
    return ok;
}
