/* A run waits in the outbox, as stored.ORDER.ID.json or unstored.ORDER.ID.json, until home says that it has kept it. */
#include "harness/remote/agent/requests.h"
#include "results/runfile/read.h"

#include <unistd.h>

static bool send_home(struct agent *agent, const char *name, const char *text, struct error *err) {
    struct arena arena = {0};
    struct strings parts = strings_split(&arena, name, ".");
    json_t *reply = NULL;
    bool ok = message_send(agent->link,
                           json_pack("{sssbss}", "type", "run", "stored", text_equal(parts.items[0], "stored"), "order",
                                     parts.items[1]),
                           err) &&
              message_send_text(agent->link, text, err) && agent_listen(agent, &arena, &reply, err) &&
              (text_equal(json_get_text(reply, "type"), "kept") || fail(err, ERR_SYSTEM, "home did not keep the run"));
    if (ok) unlink(path_join(&arena, agent->outbox, name));
    arena_free(&arena);
    return ok;
}

/* A suite from outside the repository lies at files/HASH/ and then its path at home. */
static json_t *suites_at_home(struct arena *arena, const struct agent *agent, json_t *suites) {
    json_t *at_home = json_own(arena, json_object()), *path = NULL;
    const char *name = NULL;
    json_object_foreach(suites, name, path) {
        const char *rest = path_below(path_join(arena, agent->work, "files"), json_string_value(path));
        json_set_text(at_home, name, rest ? strchr(rest, '/') : json_string_value(path));
    }
    return at_home;
}

bool outbox_deliver(void *context, const struct run *run, struct error *err) {
    struct agent *agent = context;
    struct arena arena = {0};
    struct error unsaved;
    struct run sent = *run;
    sent.suites = suites_at_home(&arena, agent, run->suites);
    const char *text = run_format(&arena, &sent);
    const char *name =
        arena_printf(&arena, "%s.%s.%s.json", agent->is_stored ? "stored" : "unstored", agent->order, run->id);
    /* A full disk here must not keep it from going home. */
    file_write_durably(path_join(&arena, agent->outbox, name), text, strlen(text), &unsaved);
    bool ok = send_home(agent, name, text, err);
    arena_free(&arena);
    return ok;
}

/* Another job may be sending the same files, and remove them. Home takes a repeat for what it is. */
bool outbox_empty(struct agent *agent, struct error *err) {
    struct arena arena = {0};
    struct strings names = {0};
    bool ok = folder_list(&arena, &names, agent->outbox, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        struct error gone;
        char *text = NULL;
        if (text_ends(names.items[i], ".json") && strings_split(&arena, names.items[i], ".").count == 4 &&
            file_read(&arena, &text, NULL, path_join(&arena, agent->outbox, names.items[i]), RUN_SIZE_LIMIT, &gone))
            ok = send_home(agent, names.items[i], text, err);
    }
    arena_free(&arena);
    return ok;
}
