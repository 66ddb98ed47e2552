/* Keeps the marks in a list that `save` may read at any moment. */
#include "marks.h"
#include "profile.h"
#include "ticks.h"

#include <stdlib.h>

static _Atomic uint64_t started;
static mark_t origin, *latest = &origin;
static _Atomic size_t mark_count;

void marks_start(void)
{
    started = ticks_now();
}

void marks_add(void)
{
    /* After one is lost, later ones would be taken for those of earlier phases. */
    mark_t *mark = latest != NULL ? calloc(1, sizeof(*mark)) : NULL;
    if (mark != NULL) {
        mark->in_mpi = profile_ticks_in_mpi();
        mark->elapsed = started != 0 ? ticks_now() - started : 0;
        latest->later = mark;
        mark_count++;
    }
    latest = mark;
}

const mark_t *marks_first(size_t *count)
{
    *count = mark_count;
    return origin.later;
}
