/* A record gains a name, so a pass over its one hot field touches 16 times as much memory. */
#include "../common.h"

#define N 65536UL

static struct node {
    int32_t cost;
#if SLOW
    char name[60];
#endif
} nodes[N];

NOINLINE void add_costs(const int32_t *order, const int32_t *cost) {
    for (size_t i = 0; i < N; i++) nodes[order[i]].cost = cost[i];
}

void node_costs(const int32_t *order, const int32_t *cost, int32_t *y) {
    add_costs(order, cost);
    for (size_t i = 0; i < 64; i++) y[i] = nodes[order[i]].cost;
}
