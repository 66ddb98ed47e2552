/* Finds which of many ranges of code holds an address. */
#ifndef TOOL_REPORT_SYMBOLS_SPANS_H
#define TOOL_REPORT_SYMBOLS_SPANS_H

#include <strata/base.h>

typedef struct span {
    uint64_t start;
    uint64_t end;
    size_t item; /* the owner's index of what lies there */
} span_t;

typedef struct spans {
    span_t *spans;
    size_t count;
} spans_t;

/* Call it between the last addition and the first search. */
void spans_sort(spans_t *spans);

/* NULL if none holds it. Of ranges that start together, the one with the lowest item wins. */
const span_t *spans_find(const spans_t *spans, uint64_t address);

#endif
