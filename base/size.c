#include "base/size.h"

#include <stdlib.h>
#include <string.h>

bool size_parse(uint64_t *bytes, const char *text, const char *option, struct error *err) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    char *unit = NULL;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < ARRAY_LEN(units) && unit != text && number >= 0 && number < 1e18; i++) {
        *bytes = (uint64_t)number;
        if (*unit && strncasecmp(unit, units[i], strlen(unit)) == 0) return true;
        number *= 1000;
    }
    error_set(err, ERR_INPUT, "%s: \"%s\" is not a size", option, text);
    return fail_hint(err, "write a number and a unit, such as 500MB or 20GB");
}
