/* Tensor index notation, such as y(i) = A(i,j) * x(j). */
#pragma once

#include "harness/tensor/entries.h"

enum { MOST_TENSORS = 12, MOST_INDICES = 12, MOST_NODES = 100 };

struct access {
    size_t tensor, order;
    size_t indices[MOST_DIMENSIONS];
};

enum node_kind { NODE_ACCESS, NODE_CONSTANT, NODE_NEGATE, NODE_ADD, NODE_SUBTRACT, NODE_MULTIPLY, NODE_DIVIDE };

struct node {
    enum node_kind kind;
    const struct node *left, *right; /* a negation has only a left */
    struct access access;
    double constant;
    bool is_whole; /* a constant that was written as an integer */
};

struct notation {
    const char *text;
    struct strings tensors; /* the result, then the operands in order of first appearance */
    struct strings indices;
    struct access first[MOST_TENSORS]; /* each tensor's first access */
    struct node *nodes;
    size_t node_count;
    const struct node *root; /* the right side */
};

/* Fails with ERR_INPUT. */
bool notation_parse(struct arena *arena, struct notation *notation, const char *text, struct error *err);

struct tensor_value {
    const struct dtype *type;
    const void *elements;             /* row-major, or NULL */
    const struct coo_tensor *entries; /* used where there are no elements */
};

struct evaluation {
    const struct notation *notation;
    const int64_t *sizes;                     /* of each index */
    struct tensor_value values[MOST_TENSORS]; /* the result's is unused */
    /* The result is added to one of these. */
    long double *dense;
    struct coo_tensor *sparse; /* unsorted, and with repeats */
};

/* Computes the expression without a tensor compiler. Each term of the outermost sum is summed over those of its indices
 * that the result lacks. Takes time in proportion to the products that are not zero. Fails only if interrupted. */
bool evaluate(const struct evaluation *evaluation, struct error *err);
