#include "base/clock.h"
#include "harness/remote/parts.h"
#include "targets/hardware.h"

#include <math.h>

/* A partition with more odd nodes than this wants a constraint. */
enum { MOST_EXCLUDED = 8 };
/* A step is begun only with this many times the longest so far left. */
static const double TIME_MARGIN = 1.5;

void assignment_print(const struct assignment *assignment, FILE *stream, const char *lines) {
    struct dispatch *dispatch = assignment->dispatch;
    struct arena arena = {0};
    struct text text = {0};
    int width = 0;
    for (size_t i = 0; i < dispatch->order.machines.count; i++)
        if ((int)strlen(dispatch->order.machines.items[i].name) > width)
            width = (int)strlen(dispatch->order.machines.items[i].name);
    for (const char *line = lines, *end = NULL; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        if (dispatch->order.machines.count > 1 && end > line)
            text_printf(&text, "%-*s | ", width, assignment->machine->name);
        text_printf(&text, "%.*s\n", (int)(end - line), line);
    }
    board_print(&dispatch->board, stream, "%s", text_finish(&text, &arena));
    arena_free(&arena);
}

static void print_heard(struct stint *stint) {
    if (stint->heard.length)
        assignment_print(stint->assignment, report_stream(&stint->assignment->dispatch->session->options.report),
                         stint->heard.data);
    text_free(&stint->heard);
}

/* The tables of jobs that run at once are printed whole, one after another. */
static void hear_line(struct stint *stint, const char *text, bool is_error) {
    struct assignment *assignment = stint->assignment;
    const struct order *order = &assignment->dispatch->order;
    struct arena arena = {0};
    text = cargo_translate(&arena, &assignment->dispatch->cargo, stint->work, text_clean(&arena, text));
    if (is_error) assignment_print(assignment, stderr, text);
    if (!is_error) text_printf(&stint->heard, "%s", text);
    if (!is_error && order->kind == ORDER_BISECT)
        assignment->last_line = text_trim(arena_strdup(&assignment->arena, text));
    if (order->machines.count == 1 && (order->kind != ORDER_HISTORY || assignment->machine->jobs == 1))
        print_heard(stint);
    arena_free(&arena);
}

static bool hear(void *context, const json_t *message, struct error *err) {
    const char *type = json_get_text(message, "type"), *text = json_get_text(message, "text");
    if (text_equal(type, "run")) return arrival_take(context, message, err);
    if (text_equal(type, "say") && text) hear_line(context, text, json_is_true(json_object_get(message, "error")));
    return true;
}

static bool reach(struct stint *stint, enum launch_purpose purpose, struct error *err) {
    struct assignment *assignment = stint->assignment;
    stint->connection =
        (struct connection){{assignment->machine, .purpose = purpose}, &stint->row, hear, .context = stint};
    pthread_mutex_lock(&assignment->dispatch->mutex);
    strings_extend(&stint->connection.arena, &stint->connection.launch.excluded, assignment->excluded);
    pthread_mutex_unlock(&assignment->dispatch->mutex);
    return connection_open(&stint->connection, err);
}

/* False if no other node should be tried. */
static bool exclude_node(struct stint *stint, const char *node, const char *difference) {
    struct assignment *assignment = stint->assignment;
    pthread_mutex_lock(&assignment->dispatch->mutex);
    bool is_new = !strings_contain(assignment->excluded, node);
    bool may_go_on =
        assignment->excluded.count < MOST_EXCLUDED && !strings_contain(stint->connection.launch.excluded, node);
    if (is_new) strings_push(&assignment->arena, &assignment->excluded, arena_strdup(&assignment->arena, node));
    pthread_mutex_unlock(&assignment->dispatch->mutex);
    if (is_new)
        assignment_print(assignment, stderr,
                         arena_printf(&stint->connection.arena,
                                      "warning: node %s is left out, as it is not like the one that was registered: %s",
                                      node, difference));
    return may_go_on;
}

/* Numbers from other hardware would go into this machine's series. */
static bool connect_to_same_hardware(struct stint *stint, enum launch_purpose purpose, struct error *err) {
    const struct lab_machine *machine = stint->assignment->machine;
    struct connection *connection = &stint->connection;
    for (bool has_excluded = false;; has_excluded = true) {
        if (!reach(stint, purpose, err))
            return has_excluded &&
                   fail_hint(err, "if all nodes have changed: bench-run machine check %s --accept", machine->name);
        const char *node = json_get_text(connection->hello, "node");
        const char *difference =
            hardware_difference(&connection->arena, machine->hardware, json_object_get(connection->hello, "hardware"));
        if (!difference) return true;
        if (!machine->launcher->has_nodes || !node ||
            !exclude_node(stint, text_clean(&connection->arena, node), difference)) {
            error_set(err, ERR_SYSTEM, "its hardware has changed: %s", difference);
            return fail_hint(err, "to go on under this name: bench-run machine check %s --accept", machine->name);
        }
        connection_close(connection, true, err);
    }
}

bool stint_open(struct stint *stint, struct assignment *assignment, enum launch_purpose purpose, unsigned number,
                struct error *err) {
    struct dispatch *dispatch = assignment->dispatch;
    const struct lab_machine *machine = assignment->machine;
    json_t *answer = NULL;
    *stint = (struct stint){assignment, .row = {.board = &dispatch->board}};
    snprintf(stint->row.name, sizeof stint->row.name, "%s", machine->name);
    if (!connect_to_same_hardware(stint, purpose, err)) return false;
    const char *node = machine->launcher->has_nodes ? json_get_text(stint->connection.hello, "node") : NULL;
    stint->start = clock_now();
    board_hide(&stint->row);
    if (node) snprintf(stint->row.name, sizeof stint->row.name, "%s %s", machine->name, node);
    board_show(&stint->row, "starting");
    bool ok = stint_call(stint,
                         json_pack("{ss ss ss* ss* ss ss si sb sb}", "type", "open", "machine", machine->name, "folder",
                                   machine->folder, "cpus", machine->cpus, "home", dispatch->home, "order",
                                   dispatch->journal.order, "number", (int)number, "only_builds",
                                   purpose == LAUNCH_TO_BUILD, "stored", !dispatch->session->options.report.unstored),
                         &answer, err);
    stint->work = json_get_text(answer, "work");
    return ok;
}

bool stint_begin(struct stint *stint, struct error *err) {
    const struct dispatch *dispatch = stint->assignment->dispatch;
    const struct lab_machine *machine = stint->assignment->machine;
    if (!cargo_send(&dispatch->cargo, &stint->connection, err)) return false;
    json_t *request = json_pack("{ss ss sb so}", "machine", machine->name, "launcher", machine->launcher->name,
                                "has_nodes", machine->launcher->has_nodes, "devices", json_strings(machine->devices));
    json_object_update(request, dispatch->begin);
    return stint_call(stint, request, NULL, err);
}

bool stint_call(struct stint *stint, json_t *request, json_t **answer, struct error *err) {
    bool ok = connection_call(&stint->connection, request, answer, err);
    print_heard(stint);
    return ok;
}

static void translate(const struct stint *stint, char *text, size_t size) {
    struct arena arena = {0};
    snprintf(text, size, "%s",
             cargo_translate(&arena, &stint->assignment->dispatch->cargo, stint->work, arena_strdup(&arena, text)));
    arena_free(&arena);
}

bool stint_close(struct stint *stint, bool ok, struct error *err) {
    print_heard(stint);
    /* Bad input is mended here; what else failed, failed there. */
    if (!ok && err->kind == ERR_INPUT) {
        translate(stint, err->context, sizeof err->context);
        translate(stint, err->cause, sizeof err->cause);
    }
    return connection_close(&stint->connection, ok, err);
}

bool stint_has_time(struct stint *stint) {
    double now = clock_now(), limit = stint->assignment->machine->time_limit;
    bool is_first = stint->step_start == 0;
    if (!is_first) stint->longest_step = fmax(stint->longest_step, now - stint->step_start);
    stint->step_start = now;
    return is_first || limit == 0 || now - stint->start + TIME_MARGIN * stint->longest_step <= limit;
}

bool stint_build_ahead(struct assignment *assignment, unsigned number, struct strings commits, struct error *err) {
    if (!assignment->machine->build_cpus || !commits.count) return true;
    struct stint stint;
    bool ok = stint_open(&stint, assignment, LAUNCH_TO_BUILD, number, err) && stint_begin(&stint, err);
    /* What does not fit is built by the job that measures it. */
    for (size_t i = 0; ok && i < commits.count && stint_has_time(&stint); i++)
        ok = stint_call(&stint,
                        json_pack("{ssss*}", "type", "build", "commit", *commits.items[i] ? commits.items[i] : NULL),
                        NULL, err);
    return stint_close(&stint, ok, err);
}
