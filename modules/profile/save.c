/* Writes the section "profile", which docs/profile.md describes. */
#include "marks.h"
#include "profile.h"
#include "table.h"
#include "ticks.h"

/* The call that a thread is in, and for how long it has been. */
typedef struct open_call {
    const row_t *row;
    uint64_t ticks;
} open_call_t;

/* Read a sum before this: a thread closes its call before it adds to one, so none counts twice. */
static open_call_t open_call_of(const table_t *table)
{
    uint64_t now = ticks_now();
    const row_t *row = table->open_row;
    uint64_t opened = table->opened;
    return (open_call_t){row, row != NULL && now > opened ? now - opened : 0};
}

/* The counters of two cores may differ by a little, so a tiny sum can come out below zero. */
static uint64_t nanoseconds(uint64_t ticks, double each)
{
    return (int64_t)ticks > 0 ? (uint64_t)((double)ticks * each) : 0;
}

uint64_t profile_ticks_in_mpi(void)
{
    int64_t most = 0;
    for (const table_t *table = table_newest(); table != NULL; table = table->older) {
        uint64_t inside = table->inside;
        open_call_t open = open_call_of(table);
        if (open.row != NULL && !starts_or_ends_mpi(open.row->key.function))
            inside += open.ticks;
        int64_t now = (int64_t)inside, before = (int64_t)table->previous;
        most = now > most ? now : most;
        most = before > most ? before : most;
    }
    return (uint64_t)most;
}

static void save_phases(strata_record_t *record, double each)
{
    size_t count = 0;
    const mark_t *mark = marks_first(&count), *before = &(mark_t){0};
    strata_record_number(record, count);
    for (; count > 0; count--, before = mark, mark = mark->later) {
        strata_record_number(record, nanoseconds(mark->elapsed - before->elapsed, each));
        strata_record_number(record, nanoseconds(mark->in_mpi - before->in_mpi, each));
    }
}

/* By their distance, which is the same on most ranks of a regular program. */
static void save_peers(strata_record_t *record)
{
    for (const table_t *table = table_newest(); table != NULL; table = table->older) {
        for (const peer_t *peer = table->newest_peer; peer != NULL; peer = peer->older) {
            int64_t distance = (int64_t)peer->rank - strata_world_rank();
            strata_record_number(record,
                                 (uint64_t)(distance < 0 ? -2 * distance : 2 * distance + 1));
            strata_record_number(record, peer->messages);
            strata_record_number(record, peer->bytes);
        }
    }
    strata_record_number(record, 0);
}

static void save_row(strata_record_t *record, const table_t *table, const row_t *row, double each)
{
    uint64_t late_bytes = row->late_bytes; /* first, as it may take back some of the others */
    uint64_t bytes = row->bytes + late_bytes, count = row->count, ticks = row->ticks;
    if (count == 0 && bytes == 0)
        return;
    if (table->open_row == row) {
        open_call_t open = open_call_of(table);
        ticks += open.row == row ? open.ticks : 0;
    }
    strata_record_string(record, row->key.function->name);
    strata_record_location(record, row->site->location);
    strata_record_number(record, row->key.phase);
    strata_record_number(record, count);
    strata_record_number(record, bytes);
    strata_record_number(record, nanoseconds(ticks, each));
}

void profile_save(strata_record_t *record)
{
    double each = ticks_nanoseconds_each();
    uint64_t phase = profile.phases->current().number;
    strata_record_number(record, phase + 1);
    strata_record_number(record, phase > profile.last_phase ? profile.last_phase : 0);
    strata_record_number(record, nanoseconds(profile_ticks_in_mpi(), each));
    save_phases(record, each);
    save_peers(record);
    for (const table_t *table = table_newest(); table != NULL; table = table->older)
        for (const row_t *row = table->newest_row; row != NULL; row = row->older)
            save_row(record, table, row, each);
}
