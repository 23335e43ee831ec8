#include "harness/worker/parts.h"

#include <dlfcn.h>
#include <unistd.h>

static const struct worker_job *job;
static const struct count_module *module;

bool counting_open(const struct worker_job *opened, struct error *err) {
    job = opened;
    if (!job_get(job, "count_module", 0)) return true;
    void *library = dlopen(job_get(job, "count_module", 0), RTLD_NOW | RTLD_LOCAL);
    module = library ? dlsym(library, "count_module") : NULL;
    return module || fail(err, ERR_SKIPPED, "this build cannot load its counting module: %s", dlerror());
}

void counting_settle_heap(void) {
    if (module) module->settle_heap();
}

struct call {
    const struct caller *caller;
    void *bound;
    struct error *err;
    bool ok;
};

static void make_call(void *context) {
    struct call *call = context;
    call->ok = call->caller->run(call->bound, 1, call->err);
}

bool counting_run(const struct caller *caller, void *bound, const char *pages, int file, struct error *err) {
    struct call call = {caller, bound, err, .ok = true};
    bool reported = module && module->count(job, pages, file, make_call, &call);
    close(file);
    return call.ok && (reported || fail(err, ERR_FAILED, "cannot write the counts"));
}
