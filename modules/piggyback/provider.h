/* What the parts of the provider `piggyback` share. */
#ifndef PIGGYBACK_PROVIDER_H
#define PIGGYBACK_PROVIDER_H

#include "modules/queries.h"

#include <strata/piggyback.h>

#pragma GCC visibility push(hidden)

#define QUIET_CALLS_3(X)                                                                           \
    X(Abort)                                                                                       \
    X(Allreduce)                                                                                   \
    X(Comm_call_errhandler)                                                                        \
    X(Comm_dup)                                                                                    \
    X(Comm_free)                                                                                   \
    X(Comm_get_attr)                                                                               \
    X(Comm_get_errhandler)                                                                         \
    X(Comm_idup)                                                                                   \
    X(Comm_set_errhandler)                                                                         \
    X(Errhandler_free)                                                                             \
    X(Error_class)                                                                                 \
    X(Improbe)                                                                                     \
    X(Iprobe)                                                                                      \
    X(Isend)                                                                                       \
    X(Lookup_name)                                                                                 \
    X(Mprobe)                                                                                      \
    X(Mrecv)                                                                                       \
    X(Publish_name)                                                                                \
    X(Recv)                                                                                        \
    X(Request_free)                                                                                \
    X(Request_get_status)                                                                          \
    X(Send)                                                                                        \
    X(Start)                                                                                       \
    X(Type_commit)                                                                                 \
    X(Type_create_struct)                                                                          \
    X(Type_free)                                                                                   \
    X(Unpublish_name)                                                                              \
    X(Wait)

#if MPI_VERSION >= 4
#define QUIET_CALLS(X)                                                                             \
    QUIET_CALLS_3(X) X(Type_create_struct_c) X(Pready) X(Precv_init) X(Psend_init)
#else
#define QUIET_CALLS(X) QUIET_CALLS_3(X)
#endif

/* The library, as no other layer sees it. */
typedef struct library {
    QUIET_CALLS(QUERY_MEMBER)
} library_t;

enum {
    COPY_LIMIT = 1 << 30 /* with the header, the count must fit an int */
};

typedef enum roll_call_way {
    ROLL_CALL_NAMES = 0,
    ROLL_CALL_MESSAGES,
} roll_call_way_t;

typedef struct piggyback_config {
    uint64_t copy;
    uint64_t twins;
    uint64_t patience;
    int roll_call;
    bool raise_limits;
} piggyback_config_t;

typedef struct provider {
    piggyback_config_t config;
    strata_instance_t *self;
    const strata_operations_t *operations;
    const strata_datatypes_t *datatypes;
    const strata_comms_t *comms;
    size_t cargo_key;   /* of an operation's cargo_t */
    size_t channel_key; /* of a communicator's channel_t */

    /* These are set inside MPI_Init. */
    bool agreed; /* every rank of the world has the same header */
    int tag_limit;
    const strata_comm_t *world;
    MPI_Comm trial; /* of this process alone, and returns its errors */
} provider_t;

extern provider_t provider;
extern library_t library;

/* Stops the job, unless all ranks of `world` answer in time and have the same riders. */
void roll_call(const strata_comm_t *world);

/* The hooks of message.c, probe and all, and of buffered.c, partitioned.c and eager.c; or NULL. */
strata_call_hook_t message_hook_for(const strata_signature_t *function);
strata_call_hook_t buffered_hook_for(const strata_signature_t *function);
strata_call_hook_t partitioned_hook_for(const strata_signature_t *function);
strata_call_hook_t eager_hook_for(const strata_signature_t *function);

/* Whether a buffered send would fail for want of room if the program's own buffer were attached. */
bool buffered_cannot_fit(MPI_Count bytes);

int32_t post_ticket(void);
bool post_send(const strata_comm_t *comm, int peer, int32_t ticket, const void *data, size_t bytes);
void *post_fetch(const strata_comm_t *comm, int peer, int32_t ticket, size_t *bytes);
void post_discard(const strata_comm_t *comm, int peer, int32_t ticket);

/* A header was lost, so there may be posts whose tickets nobody knows. */
void posts_note_loss(void);

/* Takes the posts that nobody will fetch: MPICH's UCX device warns of each that is left. */
void posts_finalize(void);

#pragma GCC visibility pop

/* Only for an argument that the call has. */
#define ARGUMENT(call, role) ((call)->arguments[(call)->function->places[STRATA_ROLE_##role] - 1])

/* Makes a communicator return its errors, and gives back the handler for errors_restore. */
static inline MPI_Errhandler errors_return(MPI_Comm comm)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    library.Comm_get_errhandler(comm, &handler);
    library.Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    return handler;
}

static inline void errors_restore(MPI_Comm comm, MPI_Errhandler handler)
{
    library.Comm_set_errhandler(comm, handler);
    library.Errhandler_free(&handler);
}

#endif
