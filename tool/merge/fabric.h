/* The little of MPI that a merge uses. The command links no MPI: it opens
 * libexec/strata/fabric-FAMILY.so, which defines `strata_fabric`. */
#ifndef TOOL_MERGE_FABRIC_H
#define TOOL_MERGE_FABRIC_H

#include <strata/base.h>

#define FABRIC_SYMBOL "strata_fabric"

/* Its receiver frees the bytes. */
typedef struct parcel {
    int from, tag;
    void *bytes;
    size_t size;
} parcel_t;

/* Any failure ends the whole merge. Whatever waits, sleeps: the cores may be shared. */
typedef struct fabric {
    void (*start)(int *rank, int *size);
    void (*finish)(void);

    /* Every process's words, in the order of the ranks, for the caller to free. */
    uint64_t *(*gather)(const uint64_t *words, size_t count, size_t *total);

    void (*send)(int to, int tag, const void *bytes, size_t size);

    /* The next parcel with the tag from that rank, or from any if `from` is negative; false at once
     * if there is none. */
    bool (*receive)(int from, int tag, parcel_t *parcel);

    /* Sleeps between two tries, a little longer each time. */
    void (*nap)(unsigned *tries);
} fabric_t;

#endif
