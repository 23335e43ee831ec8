#include "cli/report/commands.h"

bool report_detect(struct cli_call *call, struct error *err) {
    (void)call;
    return fail(err, ERR_INPUT, "detect is not in this build");
}
