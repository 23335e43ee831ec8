/* bench-run doctor. */
#include "targets/doctor.h"

#include "cli/run/commands.h"
#include "harness/measure/worker.h"
#include "harness/roof/roof.h"
#include "reporters/terminal.h"

void doctor_print_finding(struct doctor_finding finding) {
    static const char *const levels[] = {
        [FINDING_FINE] = "ok     ", [FINDING_UNKNOWN] = "unknown", [FINDING_WARNING] = "warning"};
    static const enum colour colours[] = {[FINDING_FINE] = GREEN, [FINDING_UNKNOWN] = DIM, [FINDING_WARNING] = YELLOW};
    terminal_put(stdout, colours[finding.level], levels[finding.level]);
    printf("  %-10s%s\n", finding.topic, finding.text);
    if (finding.remedy) printf("%19sremedy: %s\n", "", finding.remedy);
}

static struct doctor_finding examine_counters(struct arena *arena, const struct environment *environment,
                                              const char *absent) {
    if (!absent) return (struct doctor_finding){"counters", FINDING_FINE, "PAPI_TOT_CYC can be counted", NULL};
    const char *remedy = strstr(absent, "paranoid") ? "sudo sysctl kernel.perf_event_paranoid=1"
                         : environment->hypervisor
                             ? "have the host pass its PMU through; perf:: software events work without one"
                             : "use a Linux kernel that knows this CPU's PMU";
    return (struct doctor_finding){"counters", FINDING_WARNING, arena_printf(arena, "no PAPI_TOT_CYC: %s", absent),
                                   remedy};
}

static void print_roof(const struct roof *roof) {
    int threads = hwloc_bitmap_weight(roof->cpus);
    printf("\nThe roof of %d thread%s%s:\n", threads, threads == 1 ? "" : "s",
           roof->disturbed ? ", measured beside other work and so perhaps too low" : "");
    for (enum precision i = FLOAT32; i < PRECISION_COUNT; i++)
        printf("  %-8s%8.1f GFLOP/s with %s\n", precision_name(i), roof->gflops[i], roof->instructions);
    for (const struct memory_level *level = roof->levels; level < roof->levels + roof->level_count; level++)
        printf("  %-8s%8.1f GB/s, %.1f of loads alone\n", level->name, level->bandwidth, level->read);
}

/* Measuring one here would disturb a run that holds the machine. */
static void print_kept_roofs(struct cli_call *call, const struct topology *topology) {
    const struct settings *settings = call->settings;
    struct roofs roofs = {call->arena, topology, .data = settings->report.data};
    for (int threads = 1; threads <= hwloc_bitmap_weight(topology->allowed); threads++) {
        const struct roof *roof = roofs_find(&roofs, (unsigned)threads);
        if (roof) print_roof(roof);
    }
}

bool doctor_print(struct cli_call *call, struct error *err) {
    struct topology topology;
    const char *absent = NULL;
    if (!topology_load(call->arena, &topology, err) || !worker_probe_counter(call->arena, &absent, "PAPI_TOT_CYC", err))
        return false;
    struct environment environment = environment_read(call->arena, &topology, "");
    struct doctor_findings findings = doctor_examine(call->arena, &environment);
    printf("%s: %s, %u cores in %u NUMA node%s; this process may use CPUs %s\n\n", environment_host_name(call->arena),
           environment.cpu_model ? environment.cpu_model : environment.architecture, environment.cores,
           environment.numa_nodes, environment.numa_nodes == 1 ? "" : "s", environment.allowed_cpus);
    for (size_t i = 0; i < findings.count; i++) doctor_print_finding(findings.items[i]);
    doctor_print_finding(examine_counters(call->arena, &environment, absent));
    print_kept_roofs(call, &topology);
    return true;
}
