/* What one AI Engine tile can do in a cycle: a description from targets/devices/, or the user's own. */
#pragma once

#include "base/text.h"

struct device_macs {
    const char *type; /* of the operands */
    double matrix, elementwise;
};

struct device {
    const char *name;
    struct strings known_as; /* parts of the names that XRT gives such a device */
    double load_bytes, store_bytes, stream_bytes, dma_channels;
    struct device_macs *macs;
    size_t type_count;
};

/* Whether `name` stands for a file rather than a built-in description. */
bool device_is_file(const char *name);
/* Fails with ERR_INPUT. */
bool device_load(struct arena *arena, struct device *device, const char *name, struct error *err);
/* The built-in description of the device that XRT calls `reported`, or NULL. */
const char *device_recognise(struct arena *arena, const char *reported);
/* Fails with ERR_INPUT if the description has no rates for that type. */
bool device_find_macs(const struct device_macs **macs, const struct device *device, const char *type,
                      struct error *err);
