#include "harness/remote/probe.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "harness/remote/parts.h"
#include "targets/hardware.h"

static const char *keep_text(struct machine_probe *probe, const json_t *object, const char *key) {
    return json_get_text(object, key) ? text_clean(&probe->arena, json_get_text(object, key)) : NULL;
}

static void keep_answers(struct machine_probe *probe, const json_t *hello, const json_t *answer) {
    struct strings keys = hardware_keys(&probe->arena);
    bool has_nodes = probe->machine->launcher->has_nodes;
    probe->hardware = json_own(&probe->arena, json_object());
    /* Each node is an installation of its own. */
    for (size_t i = 0; i < keys.count; i++)
        if (!has_nodes || !text_equal(keys.items[i], "id"))
            json_set_text(probe->hardware, keys.items[i],
                          json_get_text(json_object_get(hello, "hardware"), keys.items[i]));
    probe->doctor = json_own(&probe->arena, json_array());
    json_array_extend(probe->doctor, json_object_get(answer, "doctor"));
    probe->version = keep_text(probe, hello, "version");
    probe->node = has_nodes ? keep_text(probe, hello, "node") : NULL;
}

static void *ask(void *context) {
    struct machine_probe *probe = context;
    const struct lab_machine *machine = probe->machine;
    struct connection connection = {{machine, .purpose = LAUNCH_TO_PROBE}, .events = probe->events};
    json_t *answer = NULL;
    /* A job that shares its node has only the CPUs that it was given. */
    const char *cpus = machine->launcher->has_nodes ? NULL : machine->cpus;
    bool ok = connection_open(&connection, &probe->err) &&
              connection_call(&connection,
                              json_pack("{ssss*ss*}", "type", "examine", "cpus", cpus, "folder", machine->folder),
                              &answer, &probe->err);
    if (ok) keep_answers(probe, connection.hello, answer);
    probe->has_answered = connection_close(&connection, ok, &probe->err);
    return NULL;
}

struct machine_probe *machines_probe(struct arena *arena, struct lab_machines machines, struct event_sink *events) {
    struct machine_probe *probes = arena_alloc(arena, machines.count + 1, sizeof *probes);
    interrupt_install();
    for (size_t i = 0; i < machines.count; i++) {
        probes[i] = (struct machine_probe){&machines.items[i],
                                           .events = events->for_machine(events, arena, machines.items[i].name, false)};
        arena_nest(arena, &probes[i].arena);
    }
    parallel_run(
        (struct parallel){probes, machines.count, sizeof *probes, offsetof(struct machine_probe, err), .work = ask});
    return probes;
}
