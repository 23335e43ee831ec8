#include "results/runfile/accuracy.h"

#include "base/json.h"
#include "results/runfile/growth.h"

#include <math.h>

json_t *outputs_json(const struct accuracy *accuracy) {
    bool has_changed = accuracy->error_ratio > 0 && accuracy->error_ratio != 1;
    if (!accuracy->has_difference && !accuracy->is_from_base && !has_changed) return NULL;
    json_t *object = json_object();
    if (has_changed) json_object_set_new(object, "error_ratio", json_real(accuracy->error_ratio));
    if (accuracy->has_difference) json_object_set_new(object, "difference", json_real(accuracy->difference));
    if (accuracy->not_finite) json_object_set_new(object, "not_finite", json_integer((json_int_t)accuracy->not_finite));
    if (accuracy->is_from_base) json_object_set_new(object, "checked_by_base", json_true());
    return object;
}

struct accuracy outputs_read(const json_t *object) {
    json_int_t not_finite = json_integer_value(json_object_get(object, "not_finite"));
    return (struct accuracy){
        .error_ratio = fmax(0, json_get_number(object, "error_ratio")),
        .is_from_base = json_is_true(json_object_get(object, "checked_by_base")),
        .has_difference = json_is_number(json_object_get(object, "difference")),
        .difference = fmax(0, json_get_number(object, "difference")),
        .not_finite = not_finite > 0 ? (size_t)not_finite : 0,
    };
}

struct growth *case_error_growth(const struct case_result *result) {
    struct growth *growth = case_growth(result, ERROR_METRIC);
    return growth && growth->floor > 0 ? growth : NULL;
}
