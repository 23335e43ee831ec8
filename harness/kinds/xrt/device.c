#include "base/file.h"
#include "harness/kinds/xrt/xrt.h"

static json_t *parse_member(struct arena *arena, const json_t *told, const char *key) {
    const char *text = json_get_text(told, key);
    json_t *value = NULL;
    return text && json_parse_foreign(arena, &value, text, strlen(text), key, ERROR_IGNORED) ? value : NULL;
}

static const char *if_known(struct arena *arena, const char *text) {
    return text && !strings_contain_any_case(STRINGS(arena, "", "unknown", "not supported", "N/A"), text) ? text : NULL;
}

static const char *describe_drivers(struct arena *arena, const json_t *drivers) {
    struct strings names = {0};
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        const char *name = json_get_text(json_array_get(drivers, i), "name");
        const char *version = if_known(arena, json_get_text(json_array_get(drivers, i), "version"));
        if (name) strings_push(arena, &names, version ? arena_printf(arena, "%s %s", name, version) : name);
    }
    return if_known(arena, strings_join(arena, names, ", "));
}

/* XRT's API does not tell an NPU's firmware, but its driver does. A card's is that of its controller. */
static const char *find_firmware(struct arena *arena, const json_t *platform, const char *bdf, const char *root) {
    const char *own =
        bdf ? file_read_value(arena, arena_printf(arena, "%s/sys/bus/pci/devices/%s/fw_version", root, bdf)) : NULL;
    const json_t *controller = json_object_get(json_object_get(platform, "controller"), "satellite_controller");
    return if_known(arena, own ? own : json_get_text(controller, "version"));
}

json_t *xrt_describe_device(struct arena *arena, const json_t *told, const char *root) {
    const json_t *platform = json_array_get(json_object_get(parse_member(arena, told, "platform"), "platforms"), 0);
    const json_t *host = parse_member(arena, told, "host");
    const char *bdf = json_get_text(told, "bdf");
    json_t *device = json_own(arena, json_object());
    json_set_text(device, "name", if_known(arena, json_get_text(told, "name")));
    json_set_text(device, "address", bdf);
    json_set_text(device, "power_mode",
                  if_known(arena, json_get_text(json_object_get(platform, "status"), "power_mode")));
    json_set_text(device, "driver", describe_drivers(arena, json_object_get(host, "drivers")));
    json_set_text(device, "firmware", find_firmware(arena, platform, bdf, root));
    json_set_text(device, "xrt", json_get_text(host, "version"));
    json_set_text(device, "emulation", json_get_text(told, "emulation"));
    return device;
}
