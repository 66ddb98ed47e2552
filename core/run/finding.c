/* Records a module's finding as an event. */
#include "core/run/journal.h"
#include "core/run/objects.h"

#include <strata/module.h>
#include <string.h>

static void write_finding(strata_record_t *record, const void *context)
{
    const strata_finding_t *finding = context;
    objects_write(record);
    record_section_begin(record, RECORD_SECTION_FINDING, 1, 0);
    strata_record_string(record, finding->kind);
    strata_record_number(record, finding->severity);
    strata_record_number(record, finding->blame);
    strata_record_string(record, finding->message);
    strata_record_string(record, finding->call);
    strata_record_location(record, finding->where);
    strata_record_number(record, (uint64_t)strata_world_rank() + 1);
    record_section_end(record);
}

void strata_finding_report(const strata_finding_t *finding)
{
    strata_finding_t whole = {0};
    memcpy(&whole, finding, finding->size < sizeof(whole) ? finding->size : sizeof(whole));
    if (journal_open())
        journal_write(RECORD_EVENT, write_finding, &whole);
}
