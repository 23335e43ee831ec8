#include "harness/measure/strided.h"

/* Elements that are neighbours both in the place and among the dense ones. Offsets and lengths are in bytes. */
struct stretch {
    size_t in_place, in_elements, length;
    size_t axes; /* the leading dimensions, which lead from one stretch to the next */
    int64_t at[MOST_DIMENSIONS];
};

static struct stretch first_stretch(const struct arg *arg) {
    if (!arg->span) return (struct stretch){.length = arg_bytes(arg)};
    size_t last = arg->rank - 1;
    if (arg->strides[last] != 1) return (struct stretch){.length = arg->type->size, .axes = arg->rank};
    return (struct stretch){.length = (size_t)arg->shape[last] * arg->type->size, .axes = last};
}

/* The length is 0 after the last. */
static void advance(struct stretch *stretch, const struct arg *arg) {
    stretch->in_elements += stretch->length;
    for (size_t axis = stretch->axes; axis-- > 0;) {
        size_t step = (size_t)arg->strides[axis] * arg->type->size;
        stretch->in_place += step;
        if (++stretch->at[axis] < arg->shape[axis]) return;
        stretch->in_place -= step * (size_t)arg->shape[axis];
        stretch->at[axis] = 0;
    }
    stretch->length = 0;
}

void strided_scatter(const struct arg *arg, char *place, const void *elements) {
    for (struct stretch each = first_stretch(arg); each.length; advance(&each, arg))
        memcpy(place + each.in_place, (const char *)elements + each.in_elements, each.length);
}

void strided_gather(const struct arg *arg, void *elements, const char *place) {
    for (struct stretch each = first_stretch(arg); each.length; advance(&each, arg))
        memcpy((char *)elements + each.in_elements, place + each.in_place, each.length);
}

void strided_set(const struct arg *arg, char *place, unsigned char byte) {
    for (struct stretch each = first_stretch(arg); each.length; advance(&each, arg))
        memset(place + each.in_place, byte, each.length);
}
