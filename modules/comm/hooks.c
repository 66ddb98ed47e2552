/* Follows the calls that make and free communicators, windows and files. */
#include "hooks.h"

#include "identity.h"
#include "library.h"
#include "registry.h"
#include "world.h"

#include <string.h>

/* The first argument of this type, or 0. */
static strata_argument_t argument_of(const strata_call_t *call, char letter)
{
    const char *found = strchr(call->function->parameters, letter);
    return found != NULL ? call->arguments[found - call->function->parameters] : 0;
}

static record_t *parent_of(const strata_call_t *call)
{
    const strata_argument_t *comm = strata_call_argument(call, STRATA_ROLE_COMM);
    return comm != NULL ? (record_t *)registry_learn(STRATA_ARGUMENT_AS(MPI_Comm, *comm)) : NULL;
}

static bool is_named(const strata_signature_t *function, const char *part)
{
    return strstr(function->name, part) != NULL;
}

static origin_t origin_of(const strata_call_t *call, record_t *parent, uint64_t *detail)
{
    const strata_signature_t *function = call->function;
    if (is_named(function, "_from_group")) {
        *detail = identity_of_text(STRATA_ARGUMENT_AS(const char *, argument_of(call, 'X')));
        return ORIGIN_TAG;
    }
    if (is_named(function, "_Intercomm_create")) {
        *detail = (uint64_t)call->arguments[4];
        return ORIGIN_TAG;
    }
    if (is_named(function, "_create_group")) {
        *detail = (uint64_t)argument_of(call, STRATA_PARAMETER_INT);
        return ORIGIN_SUBGROUP;
    }
    if (function->places[STRATA_ROLE_ROOT] != 0 || function->places[STRATA_ROLE_COMM] == 0)
        return ORIGIN_JOINED;
    /* Also on the members that get no communicator. */
    *detail = parent != NULL ? parent->children++ : 0;
    return ORIGIN_PARENT;
}

static void announce(record_t *record, const record_t *parent, strata_call_t *call)
{
    registry_put(SPACE_COMM, HANDLE_KEY(record->public.handle), record);
    if (call->function->mode != STRATA_MODE_NONBLOCKING)
        registry_watch(record->public.handle);
    record_tell_created(record, parent, call);
    record_release(&record->public);
}

static int on_construct(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    const MPI_Comm *made = STRATA_ARGUMENT_AS(const MPI_Comm *, argument_of(call, 'C'));
    if (error != MPI_SUCCESS || made == NULL)
        return error;
    record_t *parent = parent_of(call), *record = NULL;
    uint64_t detail = 0;
    origin_t origin = origin_of(call, parent, &detail);
    if (*made == MPI_COMM_NULL || !handle_is_plausible((uintptr_t)*made, HANDLE_COMM))
        return error;

    if (parent != NULL && is_named(call->function, "dup"))
        record = record_duplicate(*made, parent);
    else if (call->function->mode != STRATA_MODE_NONBLOCKING)
        record = record_describe(*made);
    if (record != NULL) {
        identity_assign(record, origin, parent, detail);
        announce(record, parent, call);
    }
    return error;
}

/* The key of the one handle that the call is given by its address, or 0. */
static uint64_t key_in(const strata_call_t *call, space_t *space)
{
    const MPI_Win *window = STRATA_ARGUMENT_AS(const MPI_Win *, argument_of(call, 'W'));
    const MPI_File *file = STRATA_ARGUMENT_AS(const MPI_File *, argument_of(call, 'F'));
    const MPI_Comm *comm = STRATA_ARGUMENT_AS(const MPI_Comm *, argument_of(call, 'C'));
    *space = window != NULL ? SPACE_WINDOW : file != NULL ? SPACE_FILE : SPACE_COMM;
    if (window != NULL)
        return HANDLE_KEY(*window);
    if (file != NULL)
        return HANDLE_KEY(*file);
    return comm != NULL ? HANDLE_KEY(*comm) : 0;
}

static int on_open(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS) {
        space_t space = SPACE_WINDOW;
        uint64_t key = key_in(call, &space);
        registry_put(space, key, parent_of(call));
    }
    return error;
}

/* The record stays in the table during the call, in which the program's callbacks may use it. */
static int on_free(strata_call_t *call, const strata_link_t *next)
{
    space_t space = SPACE_COMM;
    uint64_t key = key_in(call, &space);
    record_t *record = registry_get(space, key);
    if (record == NULL || (space == SPACE_COMM && record->permanent))
        return strata_call_proceed(call, next);
    record_hold(&record->public);
    if (space == SPACE_COMM)
        record->freeing = true;
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS)
        registry_remove(space, key, record);
    if (space == SPACE_COMM && error == MPI_SUCCESS)
        record_tell_freed(record, call);
    else if (space == SPACE_COMM)
        record->freeing = false;
    record_release(&record->public);
    return error;
}

static void announce_initial(MPI_Comm handle, origin_t origin, strata_call_t *call)
{
    record_t *record = handle != MPI_COMM_NULL ? record_describe(handle) : NULL;
    if (record == NULL)
        return;
    record->permanent = origin != ORIGIN_JOINED;
    identity_assign(record, origin, NULL, 0);
    announce(record, NULL, call);
}

static int on_init(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    bool world_model = call->function->traits & STRATA_TRAIT_COLLECTIVE;
    if (error != MPI_SUCCESS ||
        (world_model && registry_get(SPACE_COMM, HANDLE_KEY(MPI_COMM_WORLD)) != NULL))
        return error;
    if (world_enter(call))
        registry_start();
    if (world_model) {
        MPI_Comm parent = MPI_COMM_NULL;
        library.Comm_get_parent(&parent);
        announce_initial(MPI_COMM_WORLD, ORIGIN_WORLD, call);
        announce_initial(MPI_COMM_SELF, ORIGIN_SELF, call);
        announce_initial(parent, ORIGIN_JOINED, call);
    }
    return error;
}

static int on_finalize(strata_call_t *call, const strata_link_t *next)
{
    bool last = world_leave(call);
    if (last)
        registry_stop();
    int error = strata_call_proceed(call, next);
    if (last)
        registry_clear();
    return error;
}

strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_INIT)
        return on_init;
    if (function->kind == STRATA_KIND_FINALIZE)
        return on_finalize;
    /* A thread communicator's ranks are threads, and it cannot be asked until they have started. */
    if (strpbrk(function->parameters, "CWF") == NULL || is_named(function, "_get_parent") ||
        is_named(function, "_Threadcomm_"))
        return NULL;
    if (function->parameters[1] == '\0')
        return on_free;
    return strchr(function->parameters, 'C') != NULL ? on_construct : on_open;
}
