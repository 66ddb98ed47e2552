/* Shows a blocking collective to the tool: as a whole, and as the messages that it stands for. */
#include "provider.h"

#include <stdlib.h>

#define IS(name) PNMPIMOD_COMM_##name

typedef struct collective {
    const strata_description_t *description;
    int type;
    int error;
    bool done; /* the callbacks are those of the end */
} collective_t;

/* The messages of one side: one for each of `count` peers from `first` on. */
typedef struct fan {
    const strata_buffer_t *buffer;
    int first, count;
    void **slots;
} fan_t;

/* The operation's constant is followed by that of its v form. */
static int type_of(const strata_signature_t *function)
{
    static const int by_kind[] = {
        [STRATA_KIND_BARRIER] = IS(BARRIER) | IS(COLL_BARRIER),
        [STRATA_KIND_BCAST] = IS(BCAST) | IS(COLL_FANOUT),
        [STRATA_KIND_GATHER] = IS(GATHER) | IS(COLL_FANIN),
        [STRATA_KIND_SCATTER] = IS(SCATTER) | IS(COLL_FANOUT),
        [STRATA_KIND_ALLGATHER] = IS(ALLGATHER) | IS(COLL_ALL2ALL),
        [STRATA_KIND_ALLTOALL] = IS(ALL2ALL) | IS(COLL_ALL2ALL),
        [STRATA_KIND_REDUCE] = IS(REDUCE) | IS(COLL_FANIN) | IS(COLL_REDUCE),
        [STRATA_KIND_ALLREDUCE] = IS(ALLREDUCE) | IS(COLL_ALL2ALL) | IS(COLL_REDUCE),
        [STRATA_KIND_REDUCE_SCATTER] = IS(REDUCESCATTER) | IS(COLL_ALL2ALL) | IS(COLL_REDUCE),
        [STRATA_KIND_SCAN] = IS(SCAN) | IS(COLL_OTHER) | IS(COLL_REDUCE),
        [STRATA_KIND_EXSCAN] = IS(SCAN) | IS(COLL_OTHER) | IS(COLL_REDUCE)};
    bool varies = function->places[STRATA_ROLE_SEND_DISPLACEMENTS] != 0 ||
                  function->places[STRATA_ROLE_RECEIVE_DISPLACEMENTS] != 0;
    return by_kind[function->kind] + (varies ? IS(GATHERV) - IS(GATHER) : 0);
}

static fan_t fan_of(const strata_description_t *description, strata_kind_t kind, int type,
                    bool sending)
{
    const strata_comm_t *comm = description->communicator;
    fan_t fan = {sending ? &description->send : &description->receive, 0, comm->peers->size, NULL};
    /* The root of a broadcast is among its receivers. */
    if (kind == STRATA_KIND_BCAST && !sending && !comm->inter && description->send.used)
        fan.buffer = &description->send;

    int class = type & IS(COLLTYPEMASK), own = kind == STRATA_KIND_SCAN;
    if (class == (sending ? IS(COLL_FANIN) : IS(COLL_FANOUT))) {
        fan.first = description->root;
        fan.count = 1;
    } else if (class == IS(COLL_OTHER)) {
        fan.first = sending ? comm->rank + 1 - own : 0;
        fan.count = sending ? comm->size - fan.first : comm->rank + own;
    }
    if (!fan.buffer->used)
        fan.count = 0;
    else if (fan.buffer->blocks > 1 && fan.buffer->blocks < fan.count)
        fan.count = fan.buffer->blocks;
    return fan;
}

/* `before` is the number of items in the earlier blocks. */
static void *address_of(const strata_buffer_t *buffer, int block, MPI_Count before)
{
    if (*tool->support & IS(IGNOREDATA))
        return buffer->address;
    MPI_Count place = buffer->displacements.items != NULL
                          ? strata_integer(buffer->displacements, block)
                          : buffer->start + before;
    if (buffer->types == NULL) {
        const strata_type_t *layout = types->find(buffer->type);
        place *= layout != NULL ? layout->extent : 0;
    }
    return (void *)((uintptr_t)buffer->address + (uintptr_t)place);
}

static void show(const collective_t *collective, const fan_t *fan, bool sending)
{
    const strata_buffer_t *buffer = fan->buffer;
    MPI_Count before = 0;
    for (int i = 0; i < fan->count; i++) {
        int block = buffer->blocks > 1 ? i : 0;
        MPI_Count count = strata_block_count(buffer, block);
#define ENVELOPE                                                                                   \
    address_of(buffer, block, before), as_int(count), strata_block_type(buffer, block),            \
        fan->first + i, IS(COLLTAG), collective->description->comm
        if (!collective->done && sending)
            CALL_BACK(send_start, ENVELOPE, &fan->slots[i], collective->type);
        else if (!collective->done)
            CALL_BACK(receive_start, ENVELOPE, &fan->slots[i], collective->type);
        else if (sending)
            CALL_BACK(send_end, ENVELOPE, collective->error, &fan->slots[i], NULL,
                      collective->type);
        else
            CALL_BACK(receive_end, ENVELOPE, collective->error, &fan->slots[i], NULL,
                      collective->type, NULL, 0, -1);
#undef ENVELOPE
        before += buffer->blocks > 1 ? count : 0;
    }
}

static int proceed(strata_call_t *call, const strata_link_t *next)
{
    return *tool->support & IS(REPLACECOLLECTIVE) ? MPI_SUCCESS : strata_call_proceed(call, next);
}

static int dissolve(strata_call_t *call, const strata_link_t *next, int type)
{
    const strata_description_t *description = operations->resolve(call);
    collective_t collective = {.description = description, .type = type};
    fan_t sends = fan_of(description, call->function->kind, type, true);
    fan_t receives = fan_of(description, call->function->kind, type, false);
    sends.slots = calloc((size_t)sends.count + (size_t)receives.count + 1, sizeof(void *));
    if (sends.slots == NULL)
        return MPI_ERR_NO_MEM;
    receives.slots = sends.slots + sends.count;

    show(&collective, &sends, true);
    show(&collective, &receives, false);
    collective.error = proceed(call, next);
    collective.done = true;
    show(&collective, &sends, true);
    show(&collective, &receives, false);
    if ((type & IS(COLL_REDUCE)) && receives.count > 0)
        CALL_BACK(reduce, receives.buffer->address, as_int(receives.buffer->count),
                  receives.buffer->type, description->op, receives.count, receives.slots);
    free(sends.slots);
    return collective.error;
}

/* Which side counts is not known yet, and the standard lets the other be anything. */
static bool may_resolve(const strata_call_t *call, const strata_description_t *description)
{
    const strata_comm_t *comm = description->communicator;
    strata_kind_t kind = call->function->kind;
    if (comm == NULL || kind == STRATA_KIND_BARRIER)
        return false;
    bool root = description->root == (comm->inter ? MPI_ROOT : comm->rank);
    bool member = !comm->inter || description->root >= 0;
    const strata_buffer_t *sides[] = {&description->send, &description->receive};
    for (int i = 0; i < 2; i++) {
        const strata_buffer_t *side = sides[i];
        bool of_root = kind == (i == 0 ? STRATA_KIND_SCATTER : STRATA_KIND_GATHER);
        bool counts = kind == STRATA_KIND_GATHER || kind == STRATA_KIND_SCATTER
                          ? (of_root ? root : member)
                          : true;
        if (counts && side->address != MPI_IN_PLACE && side->types == NULL &&
            (side->count != 0 || side->counts.items != NULL) && types->find(side->type) == NULL)
            return false;
    }
    return true;
}

static int on_collective(strata_call_t *call, const strata_link_t *next)
{
    if (in_callback)
        return strata_call_proceed(call, next);
    const strata_description_t *description = operations->describe(call);
    int type = type_of(call->function), support = *tool->support;
    int root = call->function->places[STRATA_ROLE_ROOT] != 0 ? description->root : -1;
    void *slot = NULL;
    if (support & IS(KEEPCOLLECTIVE))
        CALL_BACK(collective_start, description->comm, root, type, &slot);
    int error = (support & IS(DISSOLVECOLLECTIVE)) && may_resolve(call, description)
                    ? dissolve(call, next, type)
                    : proceed(call, next);
    if (support & IS(KEEPCOLLECTIVE))
        CALL_BACK(collective_end, description->comm, root, type, &slot);
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    bool shown = function->kind >= STRATA_KIND_BARRIER && function->kind <= STRATA_KIND_EXSCAN &&
                 function->mode == STRATA_MODE_BLOCKING &&
                 !(function->traits & STRATA_TRAIT_NEIGHBOR);
    return shown ? on_collective : NULL;
}

const strata_observer_t collective_observer = {.size = sizeof(collective_observer),
                                               .hook_for = hook_for};
