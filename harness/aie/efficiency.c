#include "harness/aie/analysis.h"

#include <math.h>

void aie_traffic_add(struct aie_traffic *traffic, double bytes) {
    traffic->total += bytes;
    traffic->largest = fmax(traffic->largest, bytes);
}

/* A buffer moves through one channel, and buffers beyond the channels share them. */
static double dma_cycles(struct aie_traffic traffic, const struct device *device) {
    return fmax(traffic.largest, traffic.total / device->dma_channels) / device->stream_bytes;
}

/* Transfers overlap the kernel, so the longer of the two sets the pace. A kernel that leaves every unit idle for
 * most of its cycles is held back by none of them. */
static const char *bottleneck(double cycles, double mac, double memory, double dma) {
    if (dma > cycles) return "dma";
    if (fmax(mac, memory) < cycles / 2) return "schedule";
    return mac >= memory ? "mac" : "load_store";
}

bool aie_efficiency(struct arena *arena, json_t **table, const struct aie_work *work, const struct device *device,
                    double cycles, struct error *err) {
    const struct device_macs *rates = NULL;
    if (work->macs > 0 && !device_find_macs(&rates, device, work->type, err)) return false;
    double lanes = !rates ? 1 : work->elementwise ? rates->elementwise : rates->matrix, mac = work->macs / lanes;
    double load = work->in.total / device->load_bytes, store = work->out.total / device->store_bytes;
    double memory = fmax(load, store), dma = fmax(dma_cycles(work->in, device), dma_cycles(work->out, device));
    if (fmax(mac, memory) > cycles)
        return fail(err, ERR_INPUT, "%s needs %g cycles for the declared work of one invocation, yet it took %g",
                    device->name, fmax(mac, memory), cycles);
    *table = json_own(arena, json_object());
    json_set_text(*table, "device", device->name);
    if (rates)
        json_object_set_new(*table, "mac",
                            json_pack("{sfsfsfsfsf}", "cycles", cycles, "ideal_cycles", mac, "schedule", mac / cycles,
                                      "lanes", lanes / rates->matrix, "efficiency",
                                      work->macs / rates->matrix / cycles));
    if (memory <= 0) return true; /* nothing is known of the other units, so none can be blamed */
    json_object_set_new(*table, "load_store",
                        json_pack("{sfsfsf}", "cycles", memory, "load", load / memory, "store", store / memory));
    json_object_set_new(*table, "dma", json_pack("{sfsf}", "cycles", dma, "efficiency", dma / fmax(dma, cycles)));
    json_set_text(*table, "bottleneck", bottleneck(cycles, mac, memory, dma));
    return true;
}
