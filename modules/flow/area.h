/* Memory that holds bytes of one message: it turns addresses into offsets in the message. */
#ifndef FLOW_AREA_H
#define FLOW_AREA_H

#include <strata/datatype.h>

#pragma GCC visibility push(hidden)

/* All zero is empty. */
typedef struct area {
    strata_run_t *runs;
    size_t count, capacity;
    size_t latest;       /* that was found; libraries mostly go through a type in its order */
    uintptr_t low, high; /* bound all runs */
} area_t;

/* Part of one block of a run. */
typedef struct piece {
    uintptr_t address;
    int64_t bytes, offset;
    int64_t followers; /* if it is a whole block: how many more the run has */
    int64_t stride;
} piece_t;

void area_clear(area_t *area);

/* Both are false if the area would have too many runs. */
bool area_add(area_t *area, uintptr_t address, int64_t bytes, int64_t offset);
bool area_add_walk(area_t *area, strata_walk_t walk);

/* Takes addresses out of an area that has had only area_add. */
void area_cut(area_t *area, uintptr_t low, uintptr_t high);

/* The lowest piece that lies between two addresses. The runs that it tries are taken off `*credit`.
 */
bool area_find(area_t *area, uintptr_t low, uintptr_t high, piece_t *piece, int64_t *credit);

static inline bool area_is_near(const area_t *area, uintptr_t low, uintptr_t high)
{
    return low < area->high && high > area->low;
}

#pragma GCC visibility pop

#endif
