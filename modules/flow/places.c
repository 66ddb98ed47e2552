/* Keeps a copy of /proc/self/maps, and the locations of the library's calls. */
#include "places.h"

#include "trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <strata/hash.h>
#include <strata/maps.h>
#include <string.h>
#include <unistd.h>

enum {
    FREE_READINGS = 256, /* one takes some 300 microseconds */
    READINGS_PER_SECOND = 10,
    RAREST_DOUBT = 8192,
    CODES = 256,
};

typedef struct mapping {
    uintptr_t start, end;
    spot_t spot; /* of its start */
} mapping_t;

uint64_t own_space;

static mapping_t *mappings;
static size_t mapping_count, capacity;
static uintptr_t heap_start;
static uint64_t opened_ms;

void places_open(void)
{
    own_space = space_of(SPACE_MEMORY, (uint64_t)getpid());
    heap_start = (uintptr_t)sbrk(0);
    opened_ms = strata_now_ms();
}

static bool make_room(size_t count)
{
    if (count < capacity)
        return true;
    mapping_t *larger = realloc(mappings, (2 * capacity + 256) * sizeof(*larger));
    if (larger == NULL)
        return false;
    mappings = larger;
    capacity = 2 * capacity + 256;
    return true;
}

static bool keep_mapping(const strata_mapping_t *found, void *context)
{
    size_t *count = context;
    spot_t spot = {own_space, found->start};
    if (found->shared)
        spot = (spot_t){space_of(SPACE_SHARED, strata_mix(found->device, found->inode)),
                        found->offset};
    if (!make_room(*count))
        return false;
    mappings[(*count)++] = (mapping_t){found->start, found->end, spot};
    return true;
}

static STRATA_COLD bool read_map(void)
{
    static uint64_t readings;
    if (readings >= FREE_READINGS + READINGS_PER_SECOND * ((strata_now_ms() - opened_ms) / 1000))
        return false;
    readings++;
    size_t count = 0;
    if (!strata_maps_each(keep_mapping, &count))
        return false;
    mapping_count = count;
    return true;
}

static const mapping_t *mapping_at(uintptr_t address)
{
    static size_t latest;
    if (latest < mapping_count && address >= mappings[latest].start &&
        address < mappings[latest].end)
        return &mappings[latest];
    size_t low = 0, high = mapping_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mappings[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    latest = low;
    return low < mapping_count && mappings[low].start <= address ? &mappings[low] : NULL;
}

spot_t places_spot(uintptr_t address)
{
    const mapping_t *mapping = mapping_at(address);
    if (mapping == NULL && (address < heap_start || address >= (uintptr_t)sbrk(0)) && read_map())
        mapping = mapping_at(address);
    if (mapping == NULL)
        return (spot_t){own_space, address};
    return (spot_t){mapping->spot.space, mapping->spot.at + (address - mapping->start)};
}

bool places_doubt(void)
{
    static uint64_t doubts;
    doubts++;
    return ((doubts & (doubts - 1)) == 0 || doubts % RAREST_DOUBT == 0) && read_map();
}

code_t places_code(const void *return_address)
{
    static struct {
        const void *address;
        code_t code;
    } codes[CODES];
    size_t first = ((uintptr_t)return_address * UINT64_C(0x9e3779b97f4a7c15) >> 32) % CODES;
    size_t slot = first;
    do {
        if (codes[slot].address == return_address)
            return codes[slot].code;
    } while (codes[slot].address != NULL && (slot = (slot + 1) % CODES) != first);

    strata_location_t location = {0};
    strata_owner_t owner = strata_locate((const char *)return_address - 1, &location);
    codes[slot].address = return_address;
    codes[slot].code = (code_t){strata_location_share(location), owner != STRATA_OWNER_MPI};
    return codes[slot].code;
}
