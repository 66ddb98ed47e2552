/* The hash of a large blocking send follows it as a post, so that both ends hash at the same
 * time. The sender is inside its call until the hash has left, so the receiver never waits for a
 * program.
 */
#include "message.h"

#include <stdlib.h>

/* The ticket is in the lower half. The upper one tells a hash from an old one that nobody took. */
bool late_promise(const strata_message_t *message, uint64_t *promise)
{
    static _Atomic uint32_t promises;
    /* MPI_Sendrecv returns only when its own message has come, which may depend on this one. */
    if (message->operation != NULL || message->function->kind != STRATA_KIND_SEND ||
        message->comm == NULL || message->comm->rank >= LABEL_NO_RANK ||
        checksum.piggyback->twin(message->comm) == MPI_COMM_NULL)
        return false;
    *promise = (uint64_t)promises++ << 32 | (uint32_t)checksum.piggyback->ticket();
    return true;
}

void late_send(const strata_message_t *message, uint64_t promise, uint64_t hash)
{
    const uint64_t pair[] = {promise, hash};
    checksum.piggyback->post(message->comm, message->peer, (int32_t)promise, pair, sizeof(pair));
}

bool late_receive(const strata_message_t *message, label_t *label)
{
    for (bool found = false; !found;) {
        size_t bytes = 0;
        uint64_t *pair = checksum.piggyback->fetch(message->comm, (int)label->rank,
                                                   (int32_t)label->hash, &bytes);
        if (pair == NULL)
            return false;
        found = bytes == 2 * sizeof(*pair) && pair[0] == label->hash;
        if (found)
            label->hash = pair[1];
        free(pair);
    }
    return true;
}

void late_discard(const strata_message_t *message, const label_t *label)
{
    checksum.piggyback->discard(message->comm, (int)label->rank, (int32_t)label->hash);
}
