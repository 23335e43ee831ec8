#include "harness/measure/accuracy.h"

#include "base/stats.h"
#include "harness/measure/pages.h"
#include "results/runfile/fields.h"

#include <math.h>

enum { SAMPLES_FOR_SCALE = 1001 };

double typical_size(const struct arg *arg, const void *elements, bool with_zeros) {
    double sizes[SAMPLES_FOR_SCALE];
    size_t count = 0, step = (arg->count / SAMPLES_FOR_SCALE + 1) | 1;
    for (size_t i = 0; i < arg->count; i += step) {
        double size = fabs((double)dtype_load(arg->type, elements, i));
        if (isfinite(size) && (with_zeros || size > 0)) sizes[count++] = size;
    }
    return count ? stats_median(sizes, count) : 0;
}

/* For floats, the step from 1 to the next number. The bits of positive floats are in the order of their values. */
static double last_place(const struct dtype *type, double typical) {
    if (dtype_is_integer(type)) return 1 / fmax(1, typical);
    uint64_t bits = 0;
    _Alignas(double) char element[sizeof bits] = {0};
    dtype_store(type, element, 0, 1);
    memcpy(&bits, element, sizeof bits);
    bits++;
    memcpy(element, &bits, sizeof bits);
    return (double)(dtype_load(type, element, 0) - 1);
}

/* The two outputs may be from rounds with different poison. */
static bool is_unwritten(const struct arg *arg, const void *elements, size_t index) {
    return pages_is_poison(arg, elements, index, 0) || pages_is_poison(arg, elements, index, 1);
}

void deviation_add(struct deviation *deviation, const struct arg *arg, const void *got, const void *expected) {
    double typical = typical_size(arg, expected, false), at_zero = typical_size(arg, expected, true);
    if (at_zero == 0) at_zero = typical > 0 ? typical : 1;
    long double largest = 0;
    size_t count = got == expected || memcmp(got, expected, arg_bytes(arg)) == 0 ? 0 : arg->count;
    for (size_t i = 0; i < count; i++) {
        long double ours = dtype_load(arg->type, got, i), theirs = dtype_load(arg->type, expected, i);
        long double distance = fabsl(ours - theirs), scale = theirs == 0 ? at_zero : typical + fabsl(theirs);
        if (ours == theirs || (isfinite(distance) && distance <= largest * scale)) continue;
        if ((isnan(ours) && isnan(theirs)) || (is_unwritten(arg, got, i) && is_unwritten(arg, expected, i))) continue;
        if (isfinite(distance))
            largest = distance / scale;
        else
            deviation->not_finite++;
    }
    if (deviation->unit > 0 && largest <= deviation->largest) return;
    deviation->largest = (double)fminl(largest, FIELD_LARGEST_NUMBER);
    deviation->unit = last_place(arg->type, typical);
}

/* NULL if none was kept. */
static const void *output_of(const struct dataset *data, const struct buffer *buffer) {
    return buffer->accepted ? buffer->accepted : data->error.unit > 0 ? buffer->expected : NULL;
}

/* The same output of the other side, or NULL. */
static const struct buffer *counterpart(const struct dataset *other, const struct arg *arg) {
    const struct buffer *found = dataset_find(other, arg->name);
    return found && found->arg->type == arg->type && found->arg->count == arg->count ? found : NULL;
}

static struct deviation difference_of(const struct dataset *head, const struct dataset *base) {
    struct deviation difference = {0};
    for (const struct buffer *own = head->buffers; own < head->buffers + head->count; own++) {
        if (!arg_is_output(own->arg)) continue;
        const struct buffer *other = counterpart(base, own->arg);
        if (!other || !output_of(head, own) || !output_of(base, other)) return (struct deviation){0};
        deviation_add(&difference, own->arg, output_of(head, own), output_of(base, other));
    }
    return difference;
}

static bool expect_the_same(const struct dataset *head, const struct dataset *base) {
    for (const struct buffer *own = head->buffers; own < head->buffers + head->count; own++) {
        const struct buffer *other = counterpart(base, own->arg);
        if (!own->expected || (other && other->expected == own->expected)) continue;
        if (!other || !other->expected || memcmp(other->expected, own->expected, arg_bytes(own->arg)) != 0)
            return false;
    }
    return true;
}

/* From what is expected of the head, since the base may have had another reference, or none. */
static struct deviation base_error_of(const struct dataset *head, const struct dataset *base) {
    if (expect_the_same(head, base)) return base->error;
    struct deviation error = {0};
    for (const struct buffer *own = head->buffers; own < head->buffers + head->count; own++) {
        if (!own->expected) continue;
        const struct buffer *other = counterpart(base, own->arg);
        if (!other || !output_of(base, other)) return (struct deviation){0};
        deviation_add(&error, own->arg, output_of(base, other), own->expected);
    }
    return error;
}

static struct accuracy compare_errors(const struct dataset *head, struct deviation base) {
    struct deviation own = head->error;
    struct accuracy accuracy = {.is_from_base = head->expects_base != NULL};
    if (own.unit == 0) return (struct accuracy){0};
    if (base.unit == 0) {
        accuracy.reason = "the base has other inputs, and no check of its own";
    } else if (base.not_finite) {
        accuracy.reason = "the base's outputs differ from the expected ones in NaN or infinite elements";
    } else {
        accuracy.base_error = base.largest;
        accuracy.error_ratio = fmax(own.largest, own.unit) / fmax(base.largest, own.unit);
    }
    return accuracy;
}

struct accuracy accuracy_of_pair(const struct dataset *head, const struct dataset *base, bool has_same_inputs) {
    if (!has_same_inputs) return compare_errors(head, base->error);
    struct accuracy accuracy = compare_errors(head, base_error_of(head, base));
    struct deviation difference = difference_of(head, base);
    accuracy.has_difference = difference.unit > 0;
    accuracy.difference = difference.largest;
    accuracy.not_finite = difference.not_finite;
    return accuracy;
}

struct accuracy accuracy_of_same_code(const struct dataset *head) {
    return compare_errors(head, head->error);
}
