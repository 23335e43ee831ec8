/* A design on its device, up to the arguments that come before its data. */
#pragma once

#include "harness/kinds/xrt/glue/adapter.h"
#include "harness/worker/protocol.h"

struct design {
    const struct xrt_adapter *xrt;
    const char *kernel;
    int first_data;     /* the argument that the suite's first stands for */
    int argument_count; /* 0 if it is not known */
};

/* Also writes what XRT tells of the device to device.json in the job's own folder. */
bool design_load(struct arena *arena, struct design *design, const struct worker_job *job, struct error *err);
/* ERR_FAILED with XRT's own words for the call that just failed. Returns false. */
bool design_fail(const struct design *design, const char *doing, struct error *err);
/* Writes a file into the job's own folder, for bench-run to read. */
bool design_write_report(const struct worker_job *job, const char *name, const void *data, size_t length,
                         struct error *err);
