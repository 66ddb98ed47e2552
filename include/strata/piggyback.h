/* The service of the provider `piggyback`: modules' data in a header on every point-to-point
 * message, and a side channel that no other layer sees. docs/piggyback.md is the guide. */
#ifndef STRATA_PIGGYBACK_H
#define STRATA_PIGGYBACK_H

#include <strata/comm.h>
#include <strata/datatype.h>

STRATA_BEGIN_DECLS

/* ---- The header ---- */

/* One side of a message whose peer is not MPI_PROC_NULL and whose buffer the library will accept.
 * Its layout and communicator are held for as long as the operation lasts. */
typedef struct strata_message {
    const strata_signature_t *function; /* that created it */
    strata_operation_t *operation;      /* NULL if that function is blocking */
    const strata_comm_t *comm;          /* NULL only if its constructor was not seen */
    const strata_type_t *type;          /* NULL if `bytes` is 0 */
    void *address;
    MPI_Count bytes; /* sent, or that there is room for */
    int partitions;  /* 0 unless it is partitioned */
    int peer, tag;   /* as the program gave them, or as the matching probe found them */
    bool copied;     /* the library works on a copy, and never touches the program's buffer */

    /* Where the library has its header. If it is `copied`, the copy follows that. */
    const char *header;
} strata_message_t;

typedef enum strata_delivery {
    STRATA_DELIVERY_WHOLE = 0,
    STRATA_DELIVERY_MENDED,  /* one byte of the header was wrong, and has been put right */
    STRATA_DELIVERY_DAMAGED, /* the header is, or the sender bypassed the chain and sent none */
    STRATA_DELIVERY_FAILED,  /* the receive did, as when the message was truncated */
} strata_delivery_t;

typedef struct strata_arrival {
    strata_delivery_t delivery;
    const void *field;  /* the sender's; NULL unless the delivery is whole or mended */
    MPI_Count bytes;    /* that were sent, by the header if it is whole, else by the status */
    MPI_Status *status; /* as the program will get it; may be NULL */
    bool status_wanted; /* the program did not pass MPI_STATUS_IGNORE */
} strata_arrival_t;

/* A module with a field in the header. Callbacks run on the calling thread with no lock held. A
 * field has no alignment. All members after `bytes` are optional. */
typedef struct strata_rider {
    size_t size;      /* sizeof(strata_rider_t) */
    const char *name; /* all ranks must have the same names and sizes, in the same order */
    size_t bytes;     /* of its field */

    /* Fills the field, which is zero, before each send or start goes down. For a partitioned send,
     * before the call that readies its last partition. */
    void (*sending)(const strata_message_t *message, void *field);

    /* A send has completed without an error. `field` is what it carried. */
    void (*sent)(const strata_message_t *message, const void *field);

    /* A receive has completed, and was not cancelled. Its data is in the program's buffer. */
    void (*received)(const strata_message_t *message, const strata_arrival_t *arrival);

    /* Instead of `received`, for a message on a communicator that carries no headers, or one whose
     * request the program has freed. */
    void (*missed)(void);

    /* The field of a message whose receive has failed or was freed, if its header came whole. It
     * is for `discard`: a lock may be held, and the message has no operation. */
    void (*dropped)(const strata_message_t *message, const void *field);
} strata_rider_t;

/* The partition at `index` among those that a form of MPI_Pready names. */
static inline int strata_ready_partition(const strata_call_t *call, int index)
{
    if (call->function->parameters[1] == 'I')
        return STRATA_ARGUMENT_AS(const int *, call->arguments[1])[index];
    return (int)call->arguments[0] + index;
}

/* How many it names, or 0 if one of them is not among the request's `partitions`. */
static inline int strata_ready_count(const strata_call_t *call, int partitions)
{
    char second = call->function->parameters[1];
    int64_t count = second == 'I'   ? (call->arguments[1] != 0 ? call->arguments[0] : 0)
                    : second == 'i' ? call->arguments[1] - call->arguments[0] + 1
                                    : 1;
    for (int i = 0; i < count; i++)
        if (strata_ready_partition(call, i) < 0 || strata_ready_partition(call, i) >= partitions)
            return 0;
    return count > 0 ? (int)count : 0;
}

/* ---- The side channel ---- */

enum {
    STRATA_TWIN_TAGS = 16384 /* modules may use the tags below this one on a twin */
};

typedef struct strata_piggyback {
    /* Adds a rider. Call it in `open`, or later until MPI_Init reaches the library. */
    strata_status_t (*ride)(const strata_rider_t *rider);

    /* A private duplicate of the communicator, with its topology and MPI_ERRORS_RETURN. Use it with
     * functions from strata_function_quiet, for traffic of any kind and size, and start collective
     * calls in the same order on all members. It is valid for as long as `comm` is held, and no
     * member finalises it before the library does. Leave no message on it: once it is freed, MPICH
     * would give that to a later communicator of the program's.
     *
     * MPI_COMM_NULL, on all members alike, if there is none: `comm` is NULL or foreign, belongs to
     * a process without MPI_Init, was made unseen, or is past the option `twins`. */
    MPI_Comm (*twin)(const strata_comm_t *comm);

    /* For what does not fit a field: take a ticket, put it in the field, and post the data under
     * it, before the send or after. A number comes again only when the library's tags are used up.
     */
    int32_t (*ticket)(void);

    /* Sends a copy to a peer, and never blocks. False if the peer is of another world, or there
     * is no MPI_Init or no memory. */
    bool (*post)(const strata_comm_t *comm, int peer, int32_t ticket, const void *data,
                 size_t bytes);

    /* Takes what that peer posted, which may mean waiting for the peer to call MPI. Fetch each
     * ticket once, and free the result. NULL on failure. */
    void *(*fetch)(const strata_comm_t *comm, int peer, int32_t ticket, size_t *bytes);

    /* Instead of `fetch`, and never blocks. A post that gets neither stays until MPI_Finalize. */
    void (*discard)(const strata_comm_t *comm, int peer, int32_t ticket);

    /* The offset in the header of the latest field with this name. For NULL it is the header's
     * size, which is final once MPI_Init has reached the library. */
    size_t (*place)(const char *name);
} strata_piggyback_t;

#define STRATA_PIGGYBACK_SIGNATURE "strata_piggyback_t 1"

static inline strata_status_t strata_piggyback_subscribe(strata_instance_t *self,
                                                         const strata_piggyback_t **service)
{
    return strata_service_subscribe(self, "piggyback", STRATA_PIGGYBACK_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
