/* The partial order of a job's ranks by progress. */
#ifndef TOOL_REPORT_METHODS_PROGRESS_ORDER_H
#define TOOL_REPORT_METHODS_PROGRESS_ORDER_H

#include "tool/report/methods/progress/pair.h"

enum {
    ORDER_DRAWN = 64, /* parties in the progress-dependence graph: a set of them is one word */
};

/* A party's place in that graph. */
typedef struct rung {
    const party_t *party;
    bool least;
    uint64_t below; /* the rungs that are directly behind it, all of which come before it */
} rung_t;

typedef struct order {
    chart_t chart; /* with parties that are level joined */
    rung_t *rungs; /* one for each party; only the first ORDER_DRAWN are related to each other */
} order_t;

order_t order_make(const courses_t *courses);
void order_free(order_t *order);

/* Keeps those of the parties that none of them is behind, and returns their number. It is 0 only
 * if `count` is. */
size_t order_least(const order_t *order, const party_t **parties, size_t count);

#endif
