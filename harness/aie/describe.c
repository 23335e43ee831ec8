#include "harness/aie/analysis.h"

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *percent(struct arena *arena, const json_t *object, const char *key) {
    double value = 100 * number(object, key);
    return arena_printf(arena, value > 0 && value < 9.95 ? "%.2g%%" : "%.0f%%", value);
}

static void put_events(struct text *text, const char *heading, json_t *events, bool in_kernel) {
    const char *name = NULL;
    json_t *event = NULL;
    text_printf(text, "\n  %-30s %8s %10s%s\n", heading, "spans", "cycles", in_kernel ? "  in kernel" : "");
    json_object_foreach(events, name, event) {
        text_printf(text, "  %-30s %8.0f %10.0f", name, number(event, "spans"), number(event, "cycles"));
        text_printf(text, in_kernel ? " %10.0f\n" : "\n", number(event, "in_kernel"));
    }
}

static const char *bottleneck_text(const json_t *table) {
    static const char *const texts[][2] = {
        {"dma", "DMA"},
        {"mac", "MAC"},
        {"load_store", "load/store"},
        {"schedule", "the schedule, which leaves every unit idle most of the time"},
    };
    const char *name = json_get_text(table, "bottleneck");
    return name ? TEXT_LOOK_UP(texts, name, NULL) : NULL;
}

static void put_efficiency(struct arena *arena, struct text *text, const json_t *table) {
    const json_t *mac = json_object_get(table, "mac"), *memory = json_object_get(table, "load_store");
    const json_t *dma = json_object_get(table, "dma");
    text_printf(text, "\n  on %-9s %8s  efficiency\n", json_get_text(table, "device"), "cycles");
    if (mac)
        text_printf(text, "  %-12s %8.0f  %s (busy in %s of the cycles, with %s of the multipliers)\n", "MAC",
                    number(mac, "cycles"), percent(arena, mac, "efficiency"), percent(arena, mac, "schedule"),
                    percent(arena, mac, "lanes"));
    if (!memory) return;
    text_printf(text, "  %-12s %8.0f  %s / %s\n", "load/store", number(memory, "cycles"),
                percent(arena, memory, "load"), percent(arena, memory, "store"));
    text_printf(text, "  %-12s %8.0f  %s\n", "DMA", number(dma, "cycles"), percent(arena, dma, "efficiency"));
    text_printf(text, "  bottleneck: %s\n", bottleneck_text(table));
}

static void put_loops(struct text *text, const json_t *loops) {
    text_printf(text, json_array_size(loops) ? "\n  bundles  multiplies  loads  stores  hardware loop\n"
                                             : "\n  the listing has no hardware loop\n");
    for (size_t i = 0; i < json_array_size(loops); i++) {
        const json_t *loop = json_array_get(loops, i);
        const char *function = json_get_text(loop, "function");
        text_printf(text, "  %7.0f  %10.0f  %5.0f  %6.0f  %s%s%s%s\n", number(loop, "bundles"),
                    number(loop, "multiplies"), number(loop, "loads"), number(loop, "stores"),
                    json_get_text(loop, "label"), function ? " in " : "", function ? function : "",
                    json_object_get(loop, "incomplete") ? " (and nops that only llvm-objdump -z shows)" : "");
    }
}

char *aie_describe(struct arena *arena, json_t *aie) {
    struct text text = {0};
    const char *name = NULL;
    json_t *events = json_object_get(aie, "events"), *units = json_object_get(aie, "other_units");
    double count = number(aie, "invocations");
    if (count > 0)
        text_printf(&text, "  %.0f invocation%s; cycles: first %.0f, min %.0f, mean %.1f, max %.0f\n", count,
                    count > 1 ? "s" : "", number(aie, "first"), number(aie, "min"), number(aie, "mean"),
                    number(aie, "max"));
    if (events) put_events(&text, "event", events, count > 0);
    json_object_foreach(units, name, events) put_events(&text, name, events, false);
    if (json_object_get(aie, "efficiency")) put_efficiency(arena, &text, json_object_get(aie, "efficiency"));
    if (json_object_get(aie, "loops")) put_loops(&text, json_object_get(aie, "loops"));
    return text_finish(&text, arena);
}

const char *aie_describe_briefly(struct arena *arena, const json_t *aie) {
    const json_t *table = json_object_get(aie, "efficiency"), *mac = json_object_get(table, "mac");
    struct strings parts = {0};
    if (mac) strings_printf(arena, &parts, "MAC efficiency %s", percent(arena, mac, "efficiency"));
    if (bottleneck_text(table)) strings_printf(arena, &parts, "bottleneck: %s", bottleneck_text(table));
    return parts.count ? strings_join(arena, parts, "; ") : NULL;
}
