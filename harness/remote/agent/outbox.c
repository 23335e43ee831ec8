/* A run waits in the outbox, as stored.ORDER.ID.json or unstored.ORDER.ID.json, until home has kept and reported it. */
#include "harness/remote/agent/requests.h"
#include "results/runfile/read.h"

#include <unistd.h>

static bool send_home(struct agent *agent, const char *name, const char *text, struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings parts = strings_split(&arena, name, ".");
    json_t *reply = NULL;
    bool ok = message_send(agent->link,
                           json_pack("{sssbss}", "type", "run", "stored", text_equal(parts.items[0], "stored"), "order",
                                     parts.items[1]),
                           err) &&
              message_send_text(agent->link, text, err) && agent_listen(agent, &arena, &reply, err) &&
              (text_equal(json_get_text(reply, "type"), "kept") || fail(err, ERR_SYSTEM, "home did not keep the run"));
    if (ok && json_is_true(json_object_get(reply, "reported"))) unlink(path_join(&arena, agent->outbox, name));
    return ok;
}

const char *outbox_prefix(const struct agent *agent) {
    return arena_printf(agent->arena, "%s/%s.%s.", agent->outbox, agent->opening.is_stored ? "stored" : "unstored",
                        agent->opening.order);
}

bool outbox_deliver(struct agent *agent, const char *id, const char *text, struct error *err) {
    return send_home(agent, arena_printf(agent->arena, "%s%s.json", path_name(outbox_prefix(agent)), id), text, err);
}

/* Another job may be sending the same files, and remove them. Home takes a repeat for what it is. */
bool outbox_empty(struct agent *agent, struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings names = {0};
    bool ok = folder_list(&arena, &names, agent->outbox, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *text = NULL;
        if (text_ends(names.items[i], ".json") && strings_split(&arena, names.items[i], ".").count == 4 &&
            file_read(&arena, &text, NULL, path_join(&arena, agent->outbox, names.items[i]), RUN_SIZE_LIMIT,
                      ERROR_IGNORED))
            ok = send_home(agent, names.items[i], text, err);
    }
    return ok;
}
