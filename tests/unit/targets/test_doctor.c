#include "base/file.h"
#include "targets/doctor.h"

#include "tests/unit/test.h"

static const char GOVERNOR_0[] = "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor";
static const char GOVERNOR_3[] = "/sys/devices/system/cpu/cpu3/cpufreq/scaling_governor";
static const char NO_TURBO[] = "/sys/devices/system/cpu/intel_pstate/no_turbo";
static const char BOOST[] = "/sys/devices/system/cpu/cpufreq/boost";
static const char CLOCK[] = "/sys/devices/system/clocksource/clocksource0/current_clocksource";

/* `files` alternates paths and contents. */
static struct environment invent(struct arena *arena, const char *shape, struct strings files) {
    char root[] = "/tmp/plumbline-test-XXXXXX";
    struct error err;
    hwloc_topology_t hwloc = NULL;
    assert_non_null(mkdtemp(root));
    for (size_t i = 0; i < files.count; i += 2) {
        const char *path = arena_printf(arena, "%s%s", root, files.items[i]), *text = files.items[i + 1];
        assert_ok(folder_make(path_parent(arena, path), &err) && file_write(path, text, strlen(text), &err), &err);
    }
    assert_false(hwloc_topology_init(&hwloc) || hwloc_topology_set_synthetic(hwloc, shape) ||
                 hwloc_topology_load(hwloc));
    struct topology topology = topology_adopt(arena, hwloc);
    struct environment environment = environment_read(arena, &topology, root);
    assert_ok(file_remove_tree(root, &err), &err);
    return environment;
}

static const char *report(struct arena *arena, const struct environment *environment, enum finding_level level) {
    struct doctor_findings findings = doctor_examine(arena, environment);
    struct strings topics = {0};
    for (const struct doctor_finding *finding = findings.items; finding < findings.items + findings.count; finding++) {
        assert_int_equal(finding->remedy != NULL, finding->level != FINDING_FINE);
        if (finding->level == level) strings_push(arena, &topics, finding->topic);
    }
    return strings_join(arena, topics, " ");
}

TEST(a_tuned_server_is_fine) {
    struct arena arena = {0};
    struct environment machine = invent(&arena, "pack:2 [numa] core:2 pu:1",
                                        STRINGS(&arena, GOVERNOR_0, "performance\n", NO_TURBO, "1\n", CLOCK, "tsc\n",
                                                "/proc/loadavg", "0.02 3.00 3.00 1/99 7\n", "/proc/cpuinfo",
                                                "model\t: 85\nmodel name\t: Xeon 1\nflags\t: fpu avx2\n",
                                                "/etc/os-release", "NAME=Debian\nPRETTY_NAME=\"Debian 12\"\n"));
    assert_string_equal(report(&arena, &machine, FINDING_FINE), "governor turbo SMT cores load VM clock");
    assert_string_equal(machine.cpu_model, "Xeon 1");
    assert_string_equal(machine.os, "Debian 12");
    assert_true(machine.packages == 2 && machine.numa_nodes == 2 && machine.cores == 4);
    arena_free(&arena);
}

TEST(a_busy_guest_gets_every_warning) {
    struct arena arena = {0};
    struct environment machine =
        invent(&arena, "core:2 pu:2",
               STRINGS(&arena, GOVERNOR_0, "performance\n", GOVERNOR_3, "powersave\n", BOOST, "1\n", CLOCK, "hpet\n",
                       "/proc/loadavg", "2.5 0 0\n", "/proc/cpuinfo", "flags\t: fpu hypervisor\n"));
    assert_string_equal(report(&arena, &machine, FINDING_WARNING), "governor turbo SMT load VM clock");
    assert_string_equal(machine.governor, "performance,powersave");
    assert_string_equal(machine.turbo_off_command, arena_printf(&arena, "echo 0 | sudo tee %s", BOOST));
    arena_free(&arena);
}

TEST(what_cannot_be_read_is_unknown_and_left_out_of_the_run_file) {
    struct arena arena = {0};
    struct environment machine =
        invent(&arena, "core:1 pu:1",
               STRINGS(&arena, "/proc/cpuinfo", "Features\t: fp sve\nCPU implementer\t: 0x41\nCPU part\t: 0xd40\n",
                       "/sys/class/dmi/id/sys_vendor", "QEMU\n"));
    const json_t *json = environment_json(&arena, &machine);
    assert_string_equal(report(&arena, &machine, FINDING_UNKNOWN), "governor turbo load clock");
    assert_false(json_object_get(json, "governor") || json_object_get(json, "turbo") || json_object_get(json, "load"));
    assert_string_equal(json_get_text(json, "cpu"), "Arm implementer 0x41 part 0xd40");
    assert_string_equal(json_get_text(json, "hypervisor"), "QEMU");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tuned_server_is_fine),
        cmocka_unit_test(a_busy_guest_gets_every_warning),
        cmocka_unit_test(what_cannot_be_read_is_unknown_and_left_out_of_the_run_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
