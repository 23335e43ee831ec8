/* Tensor index notation, such as y(i) = A(i,j) * x(j). */
#pragma once

#include "harness/worker/arg.h"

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
