/* A cached step that runs a Python script of ours with the suite's `python3`. Like a generator, it depends on the files
 * that it was seen to use. */
#pragma once

#include "base/embedded.h"
#include "harness/build/build.h"

struct script {
    const struct builder *builder;    /* whose function has the toolchain, the environment and the timeout */
    const struct embedded_file *file; /* its argument is the step's scratch folder */
    struct strings key;               /* all that before() depends on */
    const void *context;
    /* These write its input into the scratch folder, and make the step's products of what it has left there. */
    bool (*before)(const void *context, struct making *making, struct error *err);
    bool (*after)(const void *context, struct making *making, struct error *err);
};

bool script_get(struct step *step, const struct script *script, struct error *err);
