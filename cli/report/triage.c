/* bench-report triage: turns its words into a request, for the local store or for a collector. */
#include "cli/report/commands.h"

#include "base/git.h"
#include "base/http.h"
#include "base/suggest.h"
#include "results/changes/triage.h"
#include "results/runfile/read.h"

#include <stdlib.h>

static bool read_rename(struct cli_call *call, json_t *request, struct error *err) {
    const char **words = call->operands.items;
    if (call->operands.count != 4 || !(text_equal(words[1], "case") || text_equal(words[1], "machine")))
        return fail(err, ERR_INPUT, "write \"rename case OLD NEW\" or \"rename machine OLD NEW\"");
    if (!run_check_name(words[2], "the old name", err) || !run_check_name(words[3], "the new name", err)) return false;
    if (json_object_get(request, "machine") || json_object_get(request, "case"))
        return fail(err, ERR_INPUT, "a rename holds for the whole project, so it takes neither --machine nor --case");
    json_set_text(request, "type", "rename");
    json_set_text(request, words[1], words[2]);
    json_set_text(request, "to", words[3]);
    return true;
}

static bool read_action(struct cli_call *call, json_t *request, struct error *err) {
    static const struct {
        const char *word;
        enum triage_state state;
    } states[] = {{"acknowledge", TRIAGE_ACKNOWLEDGED},
                  {"expected", TRIAGE_EXPECTED},
                  {"false-alarm", TRIAGE_FALSE_ALARM},
                  {"reopen", TRIAGE_OPEN}};
    const char *action = call->operands.items[0];
    struct strings rest = {call->operands.items + 1, call->operands.count - 1}, known = {0};
    if (text_equal(action, "rename")) return read_rename(call, request, err);
    if (text_equal(action, "withdraw") || text_equal(action, "restore")) {
        json_set_text(request, "type", "withdraw");
        json_set_text(request, "run", rest.items[0]);
        json_object_set_new(request, "undo", json_boolean(text_equal(action, "restore")));
        return rest.count == 1 || fail(err, ERR_INPUT, "%s takes one run's id", action);
    }
    for (size_t i = 0; i < ARRAY_LEN(states); i++) {
        strings_push(call->arena, &known, states[i].word);
        if (!text_equal(action, states[i].word) && !text_equal(action, triage_state_name(states[i].state))) continue;
        json_set_text(request, "type", "triage");
        json_set_text(request, "state", triage_state_name(states[i].state));
        for (size_t j = 0; j < rest.count; j++) rest.items[j] = report_expand_revision(call->arena, rest.items[j]);
        json_object_set_new(request, "changes", json_strings(rest));
        return true;
    }
    STRINGS_APPEND(call->arena, &known, "rename", "withdraw", "restore");
    error_set(err, ERR_INPUT, "unknown action \"%s\"", action);
    return suggest_hint(err, action, known);
}

static bool send_request(struct cli_call *call, json_t **records, const json_t *request, struct error *err) {
    const char *url = ((const struct report_settings *)call->settings)->upload;
    const char *text = json_format(call->arena, request);
    const char *path = arena_printf(call->arena, "%s%sapi/v1/triage", url, text_ends(url, "/") ? "" : "/");
    struct http_reply reply;
    json_t *answer = NULL;
    struct http_request post = {"POST", path, upload_token(call->arena), text, .length = strlen(text)};
    if (!upload_check_url(url, err) || !http_send(call->arena, &reply, &post, err)) return false;
    /* Only the start of a long answer is kept, so 201 must do where that does not parse. */
    json_parse(call->arena, &answer, reply.body, reply.length, url, err);
    *records = json_object_get(answer, "records");
    if (reply.status == 201 && text_starts(reply.body, "{\"records\":")) return true;
    const char *reason = json_get_text(answer, "error");
    error_set(err, reply.status >= 500 ? ERR_SYSTEM : ERR_INPUT, "%s answered %ld: %s", url, reply.status,
              reason ? text_clean(call->arena, reason) : "not a collector's answer");
    return reply.status == 401 && fail_hint(err, "set BENCH_TOKEN to a token from \"bench-report token add MACHINE\"");
}

static bool apply_request(struct cli_call *call, json_t **records, const json_t *request, struct error *err) {
    struct store *store = NULL;
    struct triage_result result;
    if (!report_open_store(call, &store, TO_EDIT, err) ||
        !triage_apply(store, call->arena, &result, request, NULL, err))
        return false;
    *records = json_own(call->arena, triage_result_json(&result));
    return true;
}

static const char *describe(struct arena *arena, const struct record *record) {
    if (record->type == RECORD_WITHDRAW)
        return arena_printf(arena, "%s %s", record->undo ? "Restored" : "Withdrew", record->run);
    if (record->type == RECORD_RENAME)
        return arena_printf(arena, "Renamed %s to %s in %s", record->machine ? record->machine : record->case_id,
                            record->to, record->project);
    return arena_printf(arena, "%s  %s  %s %s on %s", record->change, triage_state_name(record->state), record->case_id,
                        record->metric, record->machine);
}

bool report_triage(struct cli_call *call, struct error *err) {
    const struct report_settings *settings = call->settings;
    const char *author = git_ask(call->arena, ".", STRINGS(call->arena, "config", "user.name"));
    const char *const members[][2] = {
        {"project", settings->project},
        {"machine", settings->machine},
        {"case", settings->case_id},
        {"branch", settings->branch},
        {"note", settings->note},
        {"link", settings->link},
        {"author", author ? author : getenv("USER")},
    };
    json_t *request = json_own(call->arena, json_object()), *records = NULL;
    for (size_t i = 0; i < ARRAY_LEN(members); i++) json_set_text(request, members[i][0], members[i][1]);
    if (!read_action(call, request, err) ||
        !(settings->upload ? send_request : apply_request)(call, &records, request, err))
        return false;
    if (!records) puts("Recorded");
    for (size_t i = 0; i < json_array_size(records); i++) {
        struct record record;
        const char *text = json_format(call->arena, json_array_get(records, i));
        if (!record_parse(call->arena, &record, text, strlen(text), err)) return false;
        puts(text_clean(call->arena, describe(call->arena, &record)));
    }
    return true;
}
