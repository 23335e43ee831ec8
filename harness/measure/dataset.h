/* A case's buffers as bench-run keeps them, out of the kernel's reach: what goes in, and what must come out. */
#pragma once

#include "harness/suite/suite.h"

/* How far outputs are from others. Both numbers are shares of the magnitude by which a check scales its tolerance. */
struct deviation {
    double largest;
    double unit;       /* in the last place, of the output that has the largest; 0 if nothing was compared */
    size_t not_finite; /* the elements that are left out: they differ, and one is NaN or infinite */
};

struct buffer {
    const struct arg *arg;
    void *initial;  /* NULL for an output */
    void *expected; /* NULL for an input, and where nothing is checked */
    void *accepted; /* the last output that passed within the tolerance; a repeat of it needs no arithmetic */
    void *gathered; /* for a buffer with strides: room for pages_elements() */
    /* Its place in the pages: see pages.h. */
    size_t offset, stride, pristine;
    bool borrowed; /* the place is that of an equal buffer in another dataset */
};

struct dataset {
    struct arena *arena;
    struct buffer buffers[MOST_ARGS + 1];
    size_t count;
    size_t copies;      /* of each inout buffer, so that several short calls fit between two readings of the clock */
    double rtol, atol;  /* negative: the default */
    bool keeps_outputs; /* where nothing is checked, the first output is `accepted` */
    const char *expects_base; /* for CHECK_BASE: the build whose outputs are expected, as "commit 1a2b3c4d5e6f" */
    const char *unchecked;    /* for CHECK_BASE: why there is none */
    struct deviation error;   /* of all the outputs that have passed a check */
};

/* Fills the inputs. File names in the function must be resolved. A bad file is ERR_FAILED. */
bool dataset_fill(struct arena *arena, struct dataset *data, const struct function *function, struct error *err);
/* Copies an argument's elements, or gives zeros for NULL. Too little memory is ERR_FAILED. */
bool dataset_copy_arg(struct arena *arena, void **copy, const void *elements, const struct arg *arg, struct error *err);
bool dataset_fill_arg(struct arena *arena, void **elements, const struct arg *arg, struct error *err);
/* Text that is equal for two arguments if they are, apart from the content of their files. */
const char *dataset_describe_arg(struct arena *arena, const struct arg *arg);
/* Gets what is expected of each output from its example or its file. */
bool dataset_read_expected(struct dataset *data, struct error *err);
/* A copy for another build: it shares the inputs and the expected outputs, and has seen no output yet. A base's
 * outputs are not expected of it, since it may be from before an accepted change. */
struct dataset dataset_share(const struct dataset *data);
const struct buffer *dataset_find(const struct dataset *data, const char *name);

/* array_file.c: a buffer's content from a NumPy .npy file or from raw little-endian elements. */

/* Fails with ERR_FAILED unless the file has the argument's type and shape. */
bool array_file_read(struct arena *arena, void **elements, const struct arg *arg, const char *path, struct error *err);
/* The same for bytes in memory: gives the offset at which the elements start. */
bool array_file_locate(struct arena *arena, size_t *offset, const struct arg *arg, const char *data, size_t length,
                       struct error *err);
