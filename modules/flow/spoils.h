/* The copies whose target differed from their source afterwards. A race can do that too, so it is
 * no finding by itself; it explains data that has proved wrong. */
#ifndef FLOW_SPOILS_H
#define FLOW_SPOILS_H

#include "trace.h"

#pragma GCC visibility push(hidden)

typedef enum damage {
    DAMAGE_NONE = 0,
    DAMAGE_ALTERED,
    DAMAGE_LOST,
    DAMAGE_MISPLACED,
    DAMAGE_STRAY,
    DAMAGES,
} damage_t;

typedef struct spoil {
    _Atomic uint64_t stamp; /* the movement's number plus one */
    movement_t movement;
    uint64_t first, end; /* the bytes of the copy that were wrong */
    int64_t shift;       /* by which they were misplaced */
    damage_t damage;
    bool deep;      /* some are away from its ends, where headers and an allocator's marks lie */
    bool explained; /* it belongs to a message, or has been put down to a collective */
} spoil_t;

/* From a hook. `to` has what the target holds and `from` what it should, and `stale` says that the
 * target's end held the same before. */
void spoils_add(uint64_t number, const movement_t *movement, const char *to, const char *from,
                bool stale);

/* Whether a movement from this number on was spoilt, and so may have hit any memory. */
bool spoils_since(uint64_t number);

/* These two need the lock, and give NULL if there is none. */
spoil_t *spoils_find(uint64_t number);
spoil_t *spoils_unexplained(void);

#pragma GCC visibility pop

#endif
