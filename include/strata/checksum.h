/* The service of the module `checksum`, for one module that looks further into what it finds. That
 * examiner reports wrong data in its place, so one fault is one finding. */
#ifndef STRATA_CHECKSUM_H
#define STRATA_CHECKSUM_H

#include <strata/callsites.h>
#include <strata/piggyback.h>

STRATA_BEGIN_DECLS

/* What the hashes say of a message that has arrived. */
typedef struct strata_verdict {
    bool checked;
    bool differs;
    bool misdelivered;
    strata_related_t send; /* its call and place are unknown without a field */
    int tag;               /* negative if unknown */
    uint64_t cause;        /* of a finding, by which the sender may take the blame */
} strata_verdict_t;

/* The data that a collective exchanges with one peer. */
typedef struct strata_block {
    const char *address;
    const strata_type_t *type; /* NULL if there are no bytes */
    MPI_Count count;
    int peer;  /* MPI_PROC_NULL where it is for all, or of a reduction */
    int edge;  /* tells apart the blocks of one neighbour */
    int index; /* among the blocks that the call's arguments describe */
} strata_block_t;

/* One collective, on this rank. */
typedef struct strata_collective {
    const strata_signature_t *function;
    const strata_comm_t *comm; /* NULL for MPI_Reduce_local */
    uint64_t cause;            /* equal on all ranks, and for no other collective */
    int root;
    bool in_place;
    bool reduces;
    const strata_block_t *sends, *receives;
    int send_count, receive_count;
} strata_collective_t;

/* An examiner's own account of a block, which travels with the block's hash. */
typedef struct strata_note {
    const void *bytes; /* aligned for a uint64_t */
    size_t size;
} strata_note_t;

/* All members are needed. Those marked "locked" must not call the service's `mail` or `poll`. */
typedef struct strata_examiner {
    /* Whether a sound header is that of another message. The arrival then counts as damaged. */
    bool (*is_misdelivered)(const strata_message_t *message);

    /* For each message that arrives. It reports any damage to the data or the header. If it has
     * reported something it returns true, and the status is not judged. */
    bool (*received)(const strata_message_t *message, const strata_arrival_t *arrival,
                     const strata_verdict_t *verdict);

    /* The size of a block's note, a multiple of 8. `note` fills all of it, equally for equal data,
     * and returns the block's hash, which must not depend on the layout or on `sent`. */
    size_t (*note_size)(const strata_block_t *block, bool sent);
    uint64_t (*note)(const strata_block_t *block, bool sent, void *note);

    /* Before a collective goes down, and when it has completed without an error. */
    void (*collective_starting)(uint64_t cause);
    void (*collective_completed)(const strata_collective_t *collective);

    /* Locked. They report the finding, or a better one. The program's buffers may be gone. */
    void (*wrong_block)(const strata_collective_t *collective, const strata_finding_t *finding,
                        const strata_block_t *block, strata_note_t sent, strata_note_t received);
    void (*wrong_element)(const strata_collective_t *collective, const strata_finding_t *finding,
                          const char *op, const strata_basic_t *basic, size_t elements,
                          size_t element);

    /* Locked. A letter has come, whose bytes are aligned for a uint64_t. */
    void (*letter)(const void *bytes, size_t size);

    /* In MPI_Finalize. All that has been mailed when it returns is still delivered. */
    void (*finishing)(void);
} strata_examiner_t;

typedef struct strata_checksum {
    /* Call it in `open`. It fails if there is an examiner already. */
    strata_status_t (*attach)(const strata_examiner_t *examiner);

    /* XXH3 of the rest of a walk, in which the padding of a long double counts as zeros. */
    uint64_t (*hash)(strata_walk_t walk);

    /* In `received`: whether another receive used some of the message's buffer at the same time. */
    bool (*overlapped)(const strata_message_t *message);

    /* Sends a copy to the examiner of a world rank, past all layers. Neither this nor `poll`, which
     * takes in the letters that have come, waits for another rank. */
    void (*mail)(int world_rank, const void *bytes, size_t size);
    void (*poll)(void);

    /* As `mail`, for the examiner's members that are locked. */
    void (*reply)(int world_rank, const void *bytes, size_t size);
} strata_checksum_t;

#define STRATA_CHECKSUM_SIGNATURE "strata_checksum_t 1"

static inline strata_status_t strata_checksum_subscribe(strata_instance_t *self,
                                                        const strata_checksum_t **service)
{
    return strata_service_subscribe(self, "checksum", STRATA_CHECKSUM_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
