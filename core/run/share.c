/* Gives a location a name that holds in the whole job: a key of its binary, and the offset. */
#include "core/run/journal.h"
#include "core/run/objects.h"

#include <stdatomic.h>

static _Atomic uint32_t keys[OBJECTS_NUMBERED_MAX + 1]; /* 0 until the report has been told */

static void write_key(strata_record_t *record, const void *context)
{
    uint32_t object = *(const uint32_t *)context;
    objects_write(record);
    record_section_begin(record, RECORD_SECTION_SHARED, 1, 0);
    strata_record_number(record, objects_key(object));
    strata_record_number(record, object);
    record_section_end(record);
}

static STRATA_COLD uint32_t announce(uint32_t object)
{
    if (journal_open())
        journal_write(RECORD_EVENT, write_key, &object);
    uint32_t key = objects_key(object);
    keys[object] = key;
    return key;
}

strata_shared_location_t strata_location_share(strata_location_t location)
{
    if (location.object - 1 >= OBJECTS_NUMBERED_MAX || location.offset > UINT32_MAX)
        return 0;
    uint32_t key = keys[location.object];
    if (strata_unlikely(key == 0))
        key = announce(location.object);
    return (uint64_t)key << 32 | location.offset;
}
