#include "cli/report/commands.h"

bool report_import(struct cli_call *call, struct error *err) {
    (void)call;
    return fail(err, ERR_INPUT, "import is not in this build");
}
