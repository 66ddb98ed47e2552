/* The service of the provider `operations`: every MPI call in one form, and every operation
 * followed from its start to its completion. docs/providers.md is the guide. */
#ifndef STRATA_OPERATIONS_H
#define STRATA_OPERATIONS_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

/* ---- Functions ---- */

/* All variants of a function (nonblocking, persistent, large-count, v, w) have one kind. */
typedef enum strata_kind {
    STRATA_KIND_OTHER = 0,
    STRATA_KIND_INIT,     /* of the world or of a session */
    STRATA_KIND_FINALIZE, /* likewise */
    STRATA_KIND_ABORT,
    STRATA_KIND_PCONTROL, /* only the level is among its arguments */

    STRATA_KIND_SEND,
    STRATA_KIND_RECEIVE,
    STRATA_KIND_SENDRECV,
    STRATA_KIND_PROBE,

    STRATA_KIND_BARRIER,
    STRATA_KIND_BCAST,
    STRATA_KIND_GATHER,
    STRATA_KIND_SCATTER,
    STRATA_KIND_ALLGATHER,
    STRATA_KIND_ALLTOALL,
    STRATA_KIND_REDUCE,
    STRATA_KIND_ALLREDUCE,
    STRATA_KIND_REDUCE_SCATTER,
    STRATA_KIND_SCAN,
    STRATA_KIND_EXSCAN,

    STRATA_KIND_PUT,
    STRATA_KIND_GET,
    STRATA_KIND_ACCUMULATE,
    STRATA_KIND_GET_ACCUMULATE, /* MPI_Fetch_and_op too */
    STRATA_KIND_COMPARE_AND_SWAP,
    STRATA_KIND_WINDOW_SYNC,

    STRATA_KIND_FILE_READ,
    STRATA_KIND_FILE_WRITE,
    STRATA_KIND_FILE_END, /* the second half of a split collective */

    STRATA_KIND_START,
    STRATA_KIND_WAIT, /* every form of Wait, Test and Request_get_status */
    STRATA_KIND_CANCEL,
    STRATA_KIND_REQUEST_FREE,
    STRATA_KIND_PARTITION, /* MPI_Pready in its forms, and MPI_Parrived */

    STRATA_KIND_TYPE_COMMIT, /* MPI_Type_dup too, whose result may be committed */
    STRATA_KIND_TYPE_FREE,
} strata_kind_t;

/* When the work that a function begins is complete. */
typedef enum strata_mode {
    STRATA_MODE_NONE = 0,    /* it begins no operation */
    STRATA_MODE_BLOCKING,    /* when it returns */
    STRATA_MODE_NONBLOCKING, /* when its request is */
    STRATA_MODE_PERSISTENT,  /* when its request is, after each start */
    STRATA_MODE_EPOCH,       /* one-sided: at the origin, when the window is synchronised */
    STRATA_MODE_SPLIT,       /* at the file's next STRATA_KIND_FILE_END */
} strata_mode_t;

enum {
    STRATA_TRAIT_COLLECTIVE = 1 << 0, /* also of those that move no data, such as MPI_Comm_split */
    STRATA_TRAIT_NEIGHBOR = 1 << 1,
    STRATA_TRAIT_BUFFERED = 1 << 2,
    STRATA_TRAIT_SYNCHRONOUS = 1 << 3,
    STRATA_TRAIT_READY = 1 << 4,
    STRATA_TRAIT_POLLS = 1 << 5,     /* returns at once, whether or not it found something */
    STRATA_TRAIT_ANY = 1 << 6,       /* is content with one of its requests */
    STRATA_TRAIT_KEEPS = 1 << 7,     /* leaves its requests as they are */
    STRATA_TRAIT_OPENS = 1 << 8,     /* an epoch */
    STRATA_TRAIT_CLOSES = 1 << 9,    /* an epoch */
    STRATA_TRAIT_EXPOSURE = 1 << 10, /* the epoch is the target's */
    STRATA_TRAIT_FLUSHES = 1 << 11,  /* completes one-sided operations at the origin */
    STRATA_TRAIT_LOCAL = 1 << 12,    /* but not at the target */
    STRATA_TRAIT_SHARED = 1 << 13,   /* uses the shared file pointer */
};

/* What an argument means. One argument may have a sending and a receiving role. */
typedef enum strata_role {
    STRATA_ROLE_SEND_BUFFER = 0,
    STRATA_ROLE_SEND_COUNT,
    STRATA_ROLE_SEND_TYPE,
    STRATA_ROLE_SEND_COUNTS,
    STRATA_ROLE_SEND_DISPLACEMENTS,
    STRATA_ROLE_SEND_TYPES,
    STRATA_ROLE_SEND_PEER,
    STRATA_ROLE_SEND_TAG,

    STRATA_ROLE_RECEIVE_BUFFER, /* in the order of the sending roles */
    STRATA_ROLE_RECEIVE_COUNT,
    STRATA_ROLE_RECEIVE_TYPE,
    STRATA_ROLE_RECEIVE_COUNTS,
    STRATA_ROLE_RECEIVE_DISPLACEMENTS,
    STRATA_ROLE_RECEIVE_TYPES,
    STRATA_ROLE_RECEIVE_PEER,
    STRATA_ROLE_RECEIVE_TAG,

    STRATA_ROLE_COMM,
    STRATA_ROLE_WINDOW,
    STRATA_ROLE_FILE,
    STRATA_ROLE_ROOT,
    STRATA_ROLE_OP,
    STRATA_ROLE_PARTITIONS,
    STRATA_ROLE_MESSAGE,
    STRATA_ROLE_OFFSET,
    STRATA_ROLE_TARGET,
    STRATA_ROLE_TARGET_COUNT,
    STRATA_ROLE_TARGET_TYPE,
    STRATA_ROLE_COMPARE,
    STRATA_ROLE_ASSERT,
    STRATA_ROLE_LOCK_TYPE,
    STRATA_ROLE_REQUEST, /* one request, or the address of one or more */
    STRATA_ROLE_REQUEST_COUNT,
    STRATA_ROLE_FLAG,
    STRATA_ROLE_INDEX, /* the address of one index, or of several */
    STRATA_ROLE_INDEX_COUNT,
    STRATA_ROLE_STATUS,
    STRATA_ROLE_TYPE, /* the address of the datatype that is committed or freed */
    STRATA_ROLES,
} strata_role_t;

/* The type of a parameter. The same letter in upper case is a pointer to it, or an array of it. */
enum {
    STRATA_PARAMETER_INT = 'i',
    STRATA_PARAMETER_AINT = 'a',
    STRATA_PARAMETER_COUNT = 'n', /* or MPI_Offset */
    STRATA_PARAMETER_COMM = 'c',
    STRATA_PARAMETER_TYPE = 't',
    STRATA_PARAMETER_GROUP = 'g',
    STRATA_PARAMETER_OP = 'o',
    STRATA_PARAMETER_WINDOW = 'w',
    STRATA_PARAMETER_FILE = 'f',
    STRATA_PARAMETER_REQUEST = 'r',
    STRATA_PARAMETER_MESSAGE = 'm',
    STRATA_PARAMETER_STATUS = 's',
    STRATA_PARAMETER_INFO = 'h',
    STRATA_PARAMETER_ERRHANDLER = 'e',
    STRATA_PARAMETER_SESSION = 'z',
    STRATA_PARAMETER_OTHER = 'x',
};

/* An integer, a handle or a pointer. STRATA_ARGUMENT_AS gives the last two their type back. */
typedef int64_t strata_argument_t;

#define STRATA_ARGUMENT_AS(type, argument) ((type)(intptr_t)(argument))

/* One MPI function. It lives until exit. */
typedef struct strata_signature {
    const char *name;
    const char *parameters;                            /* one letter each */
    int (*invoke)(const strata_argument_t *arguments); /* calls the next layer of the chain */
    int32_t id;                                        /* its strata_function_id */
    strata_kind_t kind;
    strata_mode_t mode;
    uint32_t traits;
    uint8_t places[STRATA_ROLES]; /* of the argument with each role, from 1; 0 if there is none */
} strata_signature_t;

/* ---- Descriptions ---- */

/* An array of int, MPI_Aint or MPI_Count. */
typedef struct strata_integers {
    const void *items; /* NULL if the call has no such array */
    size_t width;
} strata_integers_t;

static inline MPI_Count strata_integer(strata_integers_t array, int index)
{
    if (array.width == sizeof(int))
        return ((const int *)array.items)[index];
    return ((const MPI_Count *)array.items)[index];
}

/* The data that a process sends or writes, or the room into which it receives or reads: `blocks`
 * blocks, one per peer of a collective or per partition. */
typedef struct strata_buffer {
    bool used;     /* false if the standard ignores this side here, or the peer is MPI_PROC_NULL */
    bool in_place; /* the rest describes the part of the other buffer that stands for this one */
    int blocks;
    int peer; /* of a message or a one-sided operation, else MPI_PROC_NULL */
    int tag;
    void *address;
    MPI_Count start;                 /* of the first block, in extents of `type` from `address` */
    MPI_Count count;                 /* of each block, unless there are `counts` */
    MPI_Datatype type;               /* of each block, unless there are `types` */
    strata_integers_t counts;        /* one per block */
    strata_integers_t displacements; /* in extents, or bytes with `types`; if none, blocks adjoin */
    const MPI_Datatype *types;
    MPI_Count type_size; /* -1 if it is not known, or not needed for `bytes` */
    MPI_Count bytes;     /* of all blocks but those for MPI_PROC_NULL, once resolved */
} strata_buffer_t;

static inline MPI_Count strata_block_count(const strata_buffer_t *buffer, int block)
{
    return buffer->counts.items != NULL ? strata_integer(buffer->counts, block) : buffer->count;
}

static inline MPI_Datatype strata_block_type(const strata_buffer_t *buffer, int block)
{
    return buffer->types != NULL ? buffer->types[block] : buffer->type;
}

/* What a call asks for. A handle that it does not have is null, and a rank is MPI_PROC_NULL.
 *
 * Until it is resolved, it holds only what the arguments say by themselves: `bytes` is 0, and the
 * buffers of a collective are as they were passed, not `used` and with no blocks. */
typedef struct strata_description {
    bool resolved;
    bool inter;    /* a resolved collective's communicator is an intercommunicator */
    MPI_Comm comm; /* of a matched receive too, with the peer and tag that the probe found */
    MPI_Win window;
    MPI_File file;
    MPI_Op op;
    int root;
    int target; /* of a one-sided operation or a synchronisation */
    MPI_Datatype target_type;
    MPI_Count target_count;
    MPI_Offset offset; /* in the window or the file; -1 if a file pointer gives it */
    strata_buffer_t send;
    strata_buffer_t receive; /* of a probe, only `peer` and `tag` */

    /* `comm`, or the communicator that the window or file was made on; see <strata/comm.h>. NULL
     * if the provider `comm` is not in the chain, or does not know the handle. */
    const struct strata_comm *communicator;
} strata_description_t;

/* What MPI_Get_count says for MPI_BYTE, from the fields that each family's ABI fixes. */
static inline MPI_Count strata_status_bytes(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return (MPI_Count)status->_ucount;
#else
    return (MPI_Count)((uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
                       (unsigned)status->count_lo);
#endif
}

/* ---- Operations ---- */

typedef enum strata_outcome {
    STRATA_OUTCOME_DONE = 0,
    STRATA_OUTCOME_FAILED, /* `error` says how; also if the library refused to start it */
    STRATA_OUTCOME_CANCELLED,
    STRATA_OUTCOME_UNKNOWN, /* its request was freed while it was active */
} strata_outcome_t;

/* It keeps its address from STRATA_EVENT_CREATED to STRATA_EVENT_RELEASED. */
typedef struct strata_operation {
    const strata_signature_t *function; /* that created it */
    MPI_Request request;                /* which another live operation may have too */
    bool active;                        /* started, and not complete */
    bool cancelling;                    /* MPI_Cancel has been called since it started */

    /* For STRATA_EVENT_STATUS and STRATA_EVENT_COMPLETED. */
    strata_outcome_t outcome;
    int error;
    MPI_Status *status; /* as the program will get it; NULL if the call has none */
    MPI_Count arrived;  /* bytes received or read, for STRATA_EVENT_COMPLETED */

    /* Resolved when the creating call has succeeded. Its arrays stay valid, but the program may
     * free its handles once that call returns. */
    strata_description_t description;
} strata_operation_t;

/* Those that come before the library is called reach the modules from the program down, the others
 * from the library up. Every STARTING is followed by one COMPLETED, unless the job ends first. */
typedef enum strata_event {
    STRATA_EVENT_CREATED = 1 << 0,   /* before the creating call */
    STRATA_EVENT_STARTING = 1 << 1,  /* before that call, or before each MPI_Start */
    STRATA_EVENT_STARTED = 1 << 2,   /* after it, if it succeeded */
    STRATA_EVENT_STATUS = 1 << 3,    /* whenever the program gets its status, which may be edited */
    STRATA_EVENT_COMPLETED = 1 << 4, /* when the program can first know that it is over */
    STRATA_EVENT_RELEASED = 1 << 5,  /* last of all */
} strata_event_t;

/* ---- Calls ---- */

typedef struct strata_call {
    const strata_signature_t *function;
    strata_argument_t *arguments;

    /* What a receive, a probe or a file access fills in, also if the program ignores it. NULL in
     * other calls, and if the program passed NULL where that is an error. */
    MPI_Status *status;

    /* The operation that the call creates, or one for each request that it names, NULL where that
     * is null or unknown. There are none unless a module follows them. */
    strata_operation_t *const *operations;
    int operation_count;

    bool status_ignored; /* by the program, so the statuses are the provider's own */

    const struct strata_edge *edge; /* starts as NULL, and is for the provider `paths` alone */
} strata_call_t;

/* The argument with this role, or NULL. A hook may change it for the layers below, if it has asked
 * for the description first, and puts the old value back before it returns. */
static inline strata_argument_t *strata_call_argument(const strata_call_t *call, strata_role_t role)
{
    int place = call->function->places[role];
    return place != 0 ? &call->arguments[place - 1] : NULL;
}

typedef struct strata_link strata_link_t;

/* Stands for a wrapper, and returns an MPI error code. It may proceed once, twice or not at all. */
typedef int (*strata_call_hook_t)(strata_call_t *call, const strata_link_t *next);

struct strata_link {
    strata_call_hook_t hook;
};

/* Runs the hooks of the modules below, and then the rest of the chain. */
static inline int strata_call_proceed(strata_call_t *call, const strata_link_t *next)
{
    if (next->hook != NULL)
        return next->hook(call, next + 1);
    return call->function->invoke(call->arguments);
}

/* What a module wants to see. Hooks and events run on the calling thread, with no lock held, at any
 * time from before MPI_Init to after MPI_Finalize, and nest if a callback calls MPI. Events come
 * before the first hook of their call, or after the last has returned. */
typedef struct strata_observer {
    size_t size; /* sizeof(strata_observer_t). Every other member is optional. */

    /* Asked once per function: its hook, or NULL. */
    strata_call_hook_t (*hook_for)(const strata_signature_t *function);

    /* Asked once per function that has a mode: the events to get of its operations. */
    unsigned (*events_for)(const strata_signature_t *function);

    /* `call` is the one in progress, and `storage` the module's own bytes of the operation. */
    void (*notify)(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage);
    size_t storage; /* how many; they start as zeros, and are aligned for any type */

    /* For the one module that changes what the library gets: it stays below all other observers. */
    bool innermost;
} strata_observer_t;

struct strata_comms;

typedef struct strata_operations {
    /* Call it in `open`. `storage_key`, which may be NULL, is for strata_operation_storage. */
    strata_status_t (*observe)(strata_instance_t *self, const strata_observer_t *observer,
                               size_t *storage_key);

    /* Safe whatever the arguments are: it raises no MPI error, and reads no array. */
    const strata_description_t *(*describe)(strata_call_t *call);

    /* Completes the description by asking the library. Only for a call that has succeeded, or whose
     * communicator and datatypes the module knows to be valid. */
    const strata_description_t *(*resolve)(strata_call_t *call);

    /* resolve(call)->send.bytes, under the same rule. For a message it is several times as fast. */
    MPI_Count (*bytes_sent)(strata_call_t *call);

    /* Visits the active operations that are not blocking. It takes no lock and is safe in a signal
     * handler, so an operation that another thread is changing may be seen half changed. */
    void (*each_pending)(void (*visit)(const strata_operation_t *operation, void *context),
                         void *context);

    /* An operation with this request, or NULL. It is the caller's to know that no other thread
     * completes it meanwhile. */
    strata_operation_t *(*find)(MPI_Request request);

    /* For the provider `comm`, whose service then gives descriptions their `communicator`. */
    void (*identify_by)(const struct strata_comms *comms);

    /* describe(call)->communicator. For a call that names one it is several times as fast. */
    const struct strata_comm *(*communicator)(strata_call_t *call);

    /* Whether threads may be in MPI at once, now that this STRATA_KIND_INIT has succeeded. */
    bool (*concurrent_after)(const strata_call_t *call);
} strata_operations_t;

static inline void *strata_operation_storage(const strata_operation_t *operation, size_t key)
{
    return (char *)operation + key;
}

#define STRATA_OPERATIONS_SIGNATURE "strata_operations_t 1"

static inline strata_status_t strata_operations_subscribe(strata_instance_t *self,
                                                          const strata_operations_t **service)
{
    return strata_service_subscribe(self, "operations", STRATA_OPERATIONS_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
