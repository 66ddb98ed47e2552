/* Hashes partitioned messages, whose parts are ready, and arrive, in any order and on any thread.
 */
#include "message.h"

#include "hash.h"

#include <stdlib.h>
#include <string.h>

/* The factor is odd, so it loses no bit, and partitions that change places change the sum. */
static uint64_t hash_partition(const strata_type_t *type, const void *address, MPI_Count size,
                               int partition)
{
    strata_walk_t walk = {type, address, partition * size, (partition + 1) * size, false};
    return hash_walk(walk) * (2 * (uint64_t)partition + 1);
}

static MPI_Count partition_size(const strata_buffer_t *buffer, const posting_t *posting)
{
    return posting->type != NULL ? buffer->count * posting->type->size : 0;
}

static const strata_operation_t *partitioned_operation(const strata_call_t *call)
{
    const strata_operation_t *operation = call->operation_count > 0 ? call->operations[0] : NULL;
    return operation != NULL && operation->function->places[STRATA_ROLE_PARTITIONS] != 0 &&
                   operation->active && can_walk(posting_of(operation)->type)
               ? operation
               : NULL;
}

static int ready_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_operation_t *operation = partitioned_operation(call);
    if (operation != NULL && operation->description.send.used) {
        const strata_buffer_t *send = &operation->description.send;
        posting_t *posting = posting_of(operation);
        for (int i = 0, count = strata_ready_count(call, send->blocks); i < count; i++)
            posting->partitions +=
                hash_partition(posting->type, send->address, partition_size(send, posting),
                               strata_ready_partition(call, i));
    }
    return strata_call_proceed(call, next);
}

static char *early_room(posting_t *posting, size_t size)
{
    char *early = posting->early, *fresh = early == NULL ? calloc(1, size) : NULL;
    if (fresh != NULL && atomic_compare_exchange_strong(&posting->early, &early, fresh))
        return fresh;
    free(fresh);
    return early;
}

/* The program may work on a partition that has arrived, and the hashes come only at the end. */
static int arrived_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_operation_t *operation = partitioned_operation(call);
    int error = strata_call_proceed(call, next);
    const int *flag = STRATA_ARGUMENT_AS(const int *, call->arguments[2]);
    if (operation == NULL || error != MPI_SUCCESS || flag == NULL || !*flag)
        return error;
    const strata_buffer_t *receive = &operation->description.receive;
    posting_t *posting = posting_of(operation);
    MPI_Count size = partition_size(receive, posting), partition = call->arguments[1];
    if (size == 0 || partition < 0 || partition >= receive->blocks)
        return error;
    char *early = early_room(posting, (size_t)(receive->blocks * (size + 1)));
    if (early != NULL && !__atomic_exchange_n(&early[partition], 1, __ATOMIC_RELAXED)) {
        strata_walk_t walk = {posting->type, receive->address, partition * size,
                              (partition + 1) * size, false};
        checksum.datatypes->pack(&walk, early + receive->blocks + partition * size, size);
    }
    return error;
}

strata_call_hook_t partitions_hook_for(const strata_signature_t *function)
{
    return function->traits & STRATA_TRAIT_POLLS ? arrived_hook : ready_hook;
}

/* Completes the copy of the early partitions with the others. */
static const char *whole_copy(const strata_message_t *message, char *early)
{
    MPI_Count size = message->bytes / message->partitions;
    char *data = early + message->partitions;
    for (int partition = 0; partition < message->partitions; partition++) {
        strata_walk_t walk = {message->type, message->address, partition * size,
                              (partition + 1) * size, false};
        if (!early[partition])
            checksum.datatypes->pack(&walk, data + partition * size, size);
    }
    return data;
}

uint64_t partitions_hash(const strata_message_t *message, int partitions)
{
    char *early = posting_of(message->operation)->early;
    const strata_type_t *type = message->type;
    const void *address = message->address;
    if (early != NULL) {
        address = whole_copy(message, early);
        type = checksum.datatypes->find(MPI_BYTE);
    }
    uint64_t sum = 0;
    for (int partition = 0; partition < partitions; partition++)
        sum += hash_partition(type, address, message->bytes / partitions, partition);
    return sum;
}

void partitions_notify(strata_event_t event, const strata_operation_t *operation,
                       posting_t *posting)
{
    const strata_description_t *description = &operation->description;
    const strata_buffer_t *buffer =
        operation->function->kind == STRATA_KIND_SEND ? &description->send : &description->receive;
    if (event == STRATA_EVENT_CREATED) {
        posting->type = checksum.datatypes->find(buffer->type);
        checksum.datatypes->hold(posting->type);
    } else if (event == STRATA_EVENT_STARTING) {
        posting->partitions = 0;
        if (posting->early != NULL)
            memset(posting->early, 0, (size_t)buffer->blocks);
    } else {
        checksum.datatypes->release(posting->type);
        free(posting->early);
    }
}
