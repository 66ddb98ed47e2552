/* The header may take a send past the size that the library buffers, so that an unsafe program
 * hangs only under `check`. This keeps the latest standard sends, for the report to say so. */
#include "match.h"

#include <stdatomic.h>

enum {
    SLOTS = 16,
    LEAST_LIMIT = 1 << 10,
    MOST_LIMIT = 1 << 18,
    SLACK = 128, /* a library's limit is a power of two, give or take its own header */
};

typedef struct latest {
    _Atomic(const strata_signature_t *) function;
    _Atomic(const strata_site_t *) site;
    _Atomic MPI_Count bytes;
} latest_t;

static latest_t sends[SLOTS];

void margin_note(place_t place, MPI_Count bytes)
{
    if (place.function->traits &
        (STRATA_TRAIT_BUFFERED | STRATA_TRAIT_SYNCHRONOUS | STRATA_TRAIT_READY))
        return;
    latest_t *latest = &sends[place.site->number % SLOTS];
    atomic_store_explicit(&latest->function, place.function, memory_order_relaxed);
    atomic_store_explicit(&latest->bytes, bytes, memory_order_relaxed);
    atomic_store_explicit(&latest->site, place.site, memory_order_release);
}

static bool is_near_limit(MPI_Count bytes, MPI_Count header)
{
    for (MPI_Count limit = LEAST_LIMIT; limit <= MOST_LIMIT; limit *= 2)
        if (bytes <= limit + SLACK && bytes + header > limit - SLACK)
            return true;
    return false;
}

void margin_save(strata_record_t *record)
{
    size_t header = check.piggyback->place(NULL);
    strata_record_number(record, header);
    for (latest_t *latest = sends; latest < sends + SLOTS; latest++) {
        const strata_site_t *site = latest->site;
        MPI_Count bytes = latest->bytes;
        if (site == NULL || !is_near_limit(bytes, (MPI_Count)header))
            continue;
        const strata_signature_t *function = latest->function;
        strata_record_string(record, function->name);
        strata_record_location(record, site->location);
        strata_record_number(record, (uint64_t)bytes);
    }
}
