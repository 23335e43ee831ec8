/* The pieces of a library that a kernel can reach, as a graph. Each is read once, whichever kernels reach it. */
#pragma once

#include "harness/code/usage.h"

enum code_node_kind {
    NODE_CODE,         /* the flow from the entries in `span`; its caller uses the results in `detail` */
    NODE_DATA,         /* the bytes of `span` */
    NODE_TEXT,         /* the same, for a string */
    NODE_SECTION,      /* the same, for a whole section, but without its jump tables */
    NODE_POINTER,      /* the address `span.start`, stored in data */
    NODE_SYMBOL,       /* the dynamic symbol whose index is `span.start`; `detail` as for code */
    NODE_THREAD_LOCAL, /* all thread-local variables */
    NODE_WHOLE,        /* the whole library */
};

struct edge {
    struct code_node *to; /* NULL for a name, which the loader looks up */
    const char *name;
    bool is_call;
};

struct code_node {
    struct library *library;
    enum code_node_kind kind;
    struct address_span span;
    size_t detail;

    /* From node_read(). */
    bool is_read;
    struct digest content; /* without addresses: where it has one, an edge stands, in the same order */
    struct digest layout;  /* of its places in cache lines; empty where those cannot matter */
    struct edge *edges;
    size_t edge_count;
    struct spans functions; /* those that its code is part of */
    bool is_variable;       /* code may write it, so it matters which others it overlaps */
    bool stores;            /* its code writes memory other than the stack */

    /* For one walk at a time. */
    bool is_reached;
    size_t number;
};

/* Equal arguments give the same node, which lives as long as the library. An opaque library has only NODE_WHOLE. */
struct code_node *node_of(struct library *library, enum code_node_kind kind, struct address_span span, size_t detail);
void node_read(struct code_node *node);

static inline struct code_node *node_of_function(struct library *library, uint64_t address, unsigned results) {
    return node_of(library, NODE_CODE, (struct address_span){address, address}, results);
}

static inline struct code_node *node_of_whole(struct library *library) {
    return node_of(library, NODE_WHOLE, (struct address_span){0}, 0);
}

/* For node.c, node_code.c and node_data.c. */

enum { CACHE_LINE = 64 };

struct node_reader {
    struct arena *arena; /* lasts as long as the reading */
    struct code_node *node;
    struct text content, layout;
};

void reader_add_number(struct node_reader *reader, uint64_t number);
void reader_add_text(struct node_reader *reader, const char *text);
void reader_add_edge(struct node_reader *reader, struct edge edge);
/* These return false where anything in the library may be reached. */
bool reader_add_pointer(struct node_reader *reader, uint64_t address, const struct usage *usage);
bool read_code_node(struct node_reader *reader);
bool read_data_node(struct node_reader *reader);
/* The tables that some flow in the library jumps through, and does nothing else with. */
struct spans find_jump_tables(struct library *library);
