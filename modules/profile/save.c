/* Writes the section "profile", which docs/profile.md describes. */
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

static uint64_t busiest_thread(double each)
{
    uint64_t most = 0;
    for (const table_t *table = table_newest(); table != NULL; table = table->older) {
        uint64_t inside = table->inside;
        open_call_t open = open_call_of(table);
        if (open.row != NULL && !starts_or_ends_mpi(open.row->key.function))
            inside += open.ticks;
        uint64_t now = nanoseconds(inside, each), before = nanoseconds(table->previous, each);
        most = now > most ? now : most;
        most = before > most ? before : most;
    }
    return most;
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
    strata_record_number(record, busiest_thread(each));
    for (const table_t *table = table_newest(); table != NULL; table = table->older)
        for (const row_t *row = table->newest_row; row != NULL; row = row->older)
            save_row(record, table, row, each);
}
