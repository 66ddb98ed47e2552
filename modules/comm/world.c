/* Keeps a group of the whole world for MPI_Init and for each session. */
#include "world.h"

#include "library.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct access {
    struct access *next;
    uintptr_t session; /* 0 for the world model */
    MPI_Group group;
} access_t;

static access_t *accesses;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uintptr_t session_of(const strata_call_t *call)
{
#ifdef MPI_SESSION_NULL
    for (size_t i = 0; call->function->parameters[i] != '\0'; i++) {
        if (call->function->parameters[i] == 'Z') {
            const MPI_Session *session =
                STRATA_ARGUMENT_AS(const MPI_Session *, call->arguments[i]);
            return (uintptr_t)(session != NULL ? *session : MPI_SESSION_NULL);
        }
    }
#endif
    (void)call;
    return 0;
}

static int ask_group(uintptr_t session, MPI_Group *group)
{
#ifdef MPI_SESSION_NULL
    if (session != 0)
        return library.Group_from_session_pset((MPI_Session)session, "mpi://WORLD", group);
#endif
    (void)session;
    return library.own_group(MPI_COMM_WORLD, group);
}

bool world_enter(const strata_call_t *call)
{
    access_t *access = malloc(sizeof(*access));
    if (access == NULL)
        return false;
    access->session = session_of(call);
    if (ask_group(access->session, &access->group) != MPI_SUCCESS) {
        free(access);
        return false;
    }
    pthread_mutex_lock(&lock);
    bool first = accesses == NULL;
    access_t **place = first || access->session == 0 ? &accesses : &accesses->next;
    access->next = *place;
    *place = access;
    pthread_mutex_unlock(&lock);
    return first;
}

bool world_leave(const strata_call_t *call)
{
    uintptr_t session = session_of(call);
    pthread_mutex_lock(&lock);
    access_t **place = &accesses;
    while (*place != NULL && (*place)->session != session)
        place = &(*place)->next;
    access_t *access = *place;
    if (access != NULL)
        *place = access->next;
    bool last = access != NULL && accesses == NULL;
    pthread_mutex_unlock(&lock);
    if (access != NULL)
        library.Group_free(&access->group);
    free(access);
    return last;
}

static group_t *translate(MPI_Group handle, int size, MPI_Group world)
{
    if (handle == world)
        return group_make(NULL, size);
    int *ranks = calloc(2 * (size_t)size + 1, sizeof(*ranks));
    if (ranks == NULL)
        return NULL;
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    library.Group_translate_ranks(handle, size, ranks, world, ranks + size);
    group_t *group = group_make(ranks + size, size);
    free(ranks);
    return group;
}

group_t *world_translate(MPI_Group handle, int size)
{
    pthread_mutex_lock(&lock);
    MPI_Group world = accesses != NULL ? accesses->group : MPI_GROUP_NULL;
    pthread_mutex_unlock(&lock);
    group_t *group = world != MPI_GROUP_NULL ? translate(handle, size, world) : NULL;
    library.Group_free(&handle);
    return group;
}
