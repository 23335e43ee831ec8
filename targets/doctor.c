#include "targets/doctor.h"

static const double BUSY_LOAD = 0.5;

static struct doctor_finding examine_governor(struct arena *arena, const struct environment *environment) {
    if (!environment->governor)
        return (struct doctor_finding){"governor", FINDING_UNKNOWN, "frequency scaling cannot be seen from here",
                                       "fix the frequency in the firmware, or on the host of a virtual machine"};
    if (text_equal(environment->governor, "performance"))
        return (struct doctor_finding){"governor", FINDING_FINE, "performance", NULL};
    return (struct doctor_finding){"governor", FINDING_WARNING,
                                   arena_printf(arena, "%s: the clock follows the load", environment->governor),
                                   "echo performance | sudo tee /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"};
}

static struct doctor_finding examine_turbo(const struct environment *environment) {
    if (environment->turbo == SWITCH_OFF) return (struct doctor_finding){"turbo", FINDING_FINE, "off", NULL};
    if (environment->turbo == SWITCH_ON)
        return (struct doctor_finding){"turbo", FINDING_WARNING,
                                       "on: the clock follows temperature and the other cores",
                                       environment->turbo_off_command};
    return (struct doctor_finding){"turbo", FINDING_UNKNOWN, "no control for it can be seen from here",
                                   "switch it off in the firmware, or on the host of a virtual machine"};
}

static struct doctor_finding examine_smt(const struct environment *environment) {
    if (!environment->smt) return (struct doctor_finding){"SMT", FINDING_FINE, "one CPU for each core", NULL};
    return (struct doctor_finding){"SMT", FINDING_WARNING, "on: other work can run on the kernel's own core",
                                   "echo off | sudo tee /sys/devices/system/cpu/smt/control"};
}

static struct doctor_finding examine_load(struct arena *arena, const struct environment *environment) {
    if (environment->load < 0) return (struct doctor_finding){"load", FINDING_UNKNOWN, "cannot be read", "mount /proc"};
    const char *text =
        arena_printf(arena, "%.2f over the last minute, on %u CPUs", environment->load, environment->cpus);
    if (environment->load < BUSY_LOAD) return (struct doctor_finding){"load", FINDING_FINE, text, NULL};
    return (struct doctor_finding){
        "load", FINDING_WARNING, text,
        "stop the other work, or keep it off some cores and start bench-run on those with taskset"};
}

static struct doctor_finding examine_hypervisor(struct arena *arena, const struct environment *environment) {
    if (!environment->hypervisor) return (struct doctor_finding){"VM", FINDING_FINE, "no hypervisor found", NULL};
    return (struct doctor_finding){"VM", FINDING_WARNING,
                                   arena_printf(arena,
                                                "a guest (vendor: %s): others share the caches and the memory bus",
                                                environment->hypervisor),
                                   "use bare metal or dedicated cores where absolute times matter"};
}

static struct doctor_finding examine_clock(struct arena *arena, const struct environment *environment) {
    const char *source = environment->clock_source;
    if (!source) return (struct doctor_finding){"clock", FINDING_UNKNOWN, "its source cannot be read", "mount /sys"};
    if (!strings_contain(STRINGS(arena, "hpet", "acpi_pm", "jiffies", "refined-jiffies", "xen"), source))
        return (struct doctor_finding){"clock", FINDING_FINE, source, NULL};
    return (struct doctor_finding){
        "clock", FINDING_WARNING, arena_printf(arena, "%s is slow or coarse to read", source),
        "echo tsc | sudo tee /sys/devices/system/clocksource/clocksource0/current_clocksource"};
}

static struct doctor_finding examine_core_kinds(struct arena *arena, const struct environment *environment) {
    if (environment->core_kinds < 2) return (struct doctor_finding){"cores", FINDING_FINE, "all of one kind", NULL};
    return (struct doctor_finding){"cores", FINDING_WARNING,
                                   arena_printf(arena,
                                                "%u kinds: the fastest are used first, but many threads will mix them",
                                                environment->core_kinds),
                                   "start bench-run on one kind with taskset; lstopo --cpukinds lists them"};
}

struct doctor_findings doctor_examine(struct arena *arena, const struct environment *environment) {
    const struct doctor_finding all[] = {
        examine_governor(arena, environment),
        examine_turbo(environment),
        examine_smt(environment),
        examine_core_kinds(arena, environment),
        examine_load(arena, environment),
        examine_hypervisor(arena, environment),
        examine_clock(arena, environment),
    };
    struct doctor_findings findings = {0};
    for (size_t i = 0; i < ARRAY_LEN(all); i++) *ARENA_PUSH(arena, findings.items, findings.count) = all[i];
    return findings;
}

json_t *findings_json(struct doctor_findings findings) {
    static const char *const levels[] = {
        [FINDING_FINE] = "fine", [FINDING_UNKNOWN] = "unknown", [FINDING_WARNING] = "warning"};
    json_t *array = json_array();
    for (const struct doctor_finding *finding = findings.items; finding < findings.items + findings.count; finding++)
        json_array_append_new(array, json_pack("{sssssoss*}", "topic", finding->topic, "level", levels[finding->level],
                                               "text", json_text(finding->text), "remedy", finding->remedy));
    return array;
}
