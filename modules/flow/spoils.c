/* Finds out how a copy went wrong, while its source and target are still there. */
#include "spoils.h"

#include <string.h>
#include <sys/param.h>

enum {
    KEPT = 64,
    PROBE = 8,  /* bytes by which a piece of the source is recognised */
    RIM = 128,  /* bytes at either end of a copy */
    TRIES = 16, /* of places where they occur */
};

static spoil_t spoils[KEPT];
static _Atomic uint64_t count;

/* Whether most of the wrong bytes are the source's, moved by `shift`. */
static bool fits(const spoil_t *spoil, const char *to, const char *from, int64_t shift)
{
    int64_t first = MAX((int64_t)spoil->first, shift), equal = 0;
    int64_t end = MIN((int64_t)spoil->end, (int64_t)spoil->movement.bytes + shift);
    for (int64_t at = first; at < end; at++)
        equal += to[at] == from[at - shift];
    return 8 * equal >= 7 * (end - first) && 2 * equal >= (int64_t)(spoil->end - spoil->first);
}

static int64_t find_shift(const spoil_t *spoil, const char *to, const char *from)
{
    if (spoil->end - spoil->first < PROBE)
        return 0;
    size_t middle = (spoil->first + spoil->end - PROBE) / 2;
    const char *end = from + spoil->movement.bytes, *found = from;
    /* Filler occurs anywhere. */
    if (memcmp(to + middle, to + middle + 1, PROBE - 1) == 0)
        return 0;
    for (int tries = 0; tries < TRIES; tries++, found++) {
        found = memmem(found, (size_t)(end - found), to + middle, PROBE);
        if (found == NULL)
            break;
        int64_t shift = (int64_t)middle - (found - from);
        if (shift != 0 && fits(spoil, to, from, shift))
            return shift;
    }
    return 0;
}

void spoils_add(uint64_t number, const movement_t *movement, const char *to, const char *from,
                bool stale)
{
    spoil_t *spoil = &spoils[count++ % KEPT];
    spoil->stamp = 0;
    spoil->movement = *movement;
    spoil->explained = false;
    spoil->first = 0;
    spoil->end = movement->bytes;
    while (spoil->end > 1 && to[spoil->end - 1] == from[spoil->end - 1])
        spoil->end--;
    while (spoil->first + 1 < spoil->end && to[spoil->first] == from[spoil->first])
        spoil->first++;
    spoil->deep = movement->bytes > 2UL * RIM &&
                  memcmp(to + RIM, from + RIM, movement->bytes - 2UL * RIM) != 0;
    spoil->shift = find_shift(spoil, to, from);
    spoil->damage = spoil->shift != 0 ? DAMAGE_MISPLACED : stale ? DAMAGE_LOST : DAMAGE_ALTERED;
    spoil->stamp = number + 1;
}

bool spoils_since(uint64_t number)
{
    for (const spoil_t *spoil = spoils; spoil < spoils + KEPT; spoil++)
        if (spoil->stamp > number)
            return true;
    return false;
}

spoil_t *spoils_find(uint64_t number)
{
    for (spoil_t *spoil = spoils; spoil < spoils + KEPT; spoil++)
        if (spoil->stamp == number + 1)
            return spoil;
    return NULL;
}

spoil_t *spoils_unexplained(void)
{
    uint64_t kept = count;
    for (spoil_t *spoil = spoils; spoil < spoils + MIN(kept, KEPT); spoil++)
        if (spoil->stamp != 0 && !spoil->explained)
            return spoil;
    return NULL;
}
