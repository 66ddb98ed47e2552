/* Binary search over ranges of addresses. */
#include "tool/report/symbols/spans.h"

#include "tool/report/base/heap.h"

static int compare_spans(const void *left, const void *right)
{
    const span_t *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(b->item, a->item);
}

void spans_sort(spans_t *spans)
{
    heap_sort(spans->spans, spans->count, sizeof(span_t), compare_spans);
}

const span_t *spans_find(const spans_t *spans, uint64_t address)
{
    size_t after = 0;
    for (size_t left = spans->count; left > 0;) {
        size_t half = left / 2;
        bool beyond = spans->spans[after + half].start <= address;
        after += beyond ? half + 1 : 0;
        left = beyond ? left - half - 1 : half;
    }
    /* Ranges seldom nest, so this loop mostly ends at once, or finds nothing. */
    while (after-- > 0)
        if (address < spans->spans[after].end)
            return &spans->spans[after];
    return NULL;
}
