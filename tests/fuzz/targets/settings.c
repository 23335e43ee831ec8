/* The small TOML files: devices and waivers. */
#include "harness/aie/analysis.h"
#include "results/waivers/waivers.h"
#include "tests/fuzz/fuzz.h"

static bool read_device(struct arena *arena, const char *path) {
    struct device device;
    struct error err = {0};
    if (!device_load(arena, &device, path, &err)) return fuzz_refused(&err, ERR_INPUT);
    for (size_t i = 0; i < device.type_count; i++) {
        struct aie_work work = {1024, device.macs[i].type, i % 2, {2048, 1024}, {512, 512}};
        json_t *table = NULL;
        require_ok(aie_efficiency(arena, &table, &work, &device, 1e12, &err), &err);
        double efficiency = json_get_number(json_object_get(table, "mac"), "efficiency");
        require(efficiency > 0 && json_get_number(json_object_get(table, "mac"), "lanes") <= 1);
        aie_describe(arena, json_own(arena, json_pack("{sO}", "efficiency", table)));
    }
    return true;
}

static bool read_waivers(struct arena *arena) {
    struct waivers waivers;
    struct error err = {0};
    struct comparison slower = {VERDICT_SLOWER, .ratio = 1.1, .low = 1.09, .high = 1.11};
    struct case_result result = {"blas/scale/n=1024/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", .comparison = &slower};
    if (!waivers_load(arena, &waivers, fuzz_folder(), NULL, &err)) return fuzz_refused(&err, ERR_INPUT);
    waivers_apply(&waivers, arena, &result, "lab-1");
    require(!result.waiver); /* with no base, any may be spent */
    return true;
}

bool fuzz_settings(struct arena *arena, const char *data, size_t length) {
    return read_device(arena, fuzz_file(arena, WAIVER_FILE, data, length)) || read_waivers(arena);
}
