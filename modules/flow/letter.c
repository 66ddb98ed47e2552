/* Seals and opens letters. */
#include "letter.h"

#include "dispatch.h"
#include "flow.h"
#include "query.h"

#include <stdlib.h>

enum {
    SPARE = 4 << 10
};

typedef struct cover {
    uint64_t seal; /* of all that follows */
    uint64_t subject;
} cover_t;

static uint64_t seal_of(const cover_t *cover, size_t size)
{
    return flow.checksum->hash(strata_walk(flow.datatypes->find(MPI_BYTE), &cover->subject,
                                           (MPI_Count)(size - sizeof(cover->seal)), false));
}

char *letter_extend(letter_t *letter, size_t size)
{
    size_t used = letter->bytes != NULL ? letter->size : sizeof(cover_t);
    if (used + size > letter->capacity) {
        char *larger = realloc(letter->bytes, used + size + SPARE);
        if (larger == NULL)
            return NULL;
        letter->bytes = larger;
        letter->capacity = used + size + SPARE;
    }
    letter->size = used + size;
    return letter->bytes + used;
}

void letter_send(letter_t letter, void (*by)(int world_rank, const void *bytes, size_t size))
{
    cover_t *cover = (cover_t *)letter.bytes;
    if (cover == NULL)
        return;
    cover->subject = letter.subject;
    cover->seal = seal_of(cover, letter.size);
    by(letter.receiver, cover, letter.size);
    free(cover);
}

void letter_receive(const void *bytes, size_t size)
{
    const cover_t *cover = bytes;
    if (size <= sizeof(*cover) || cover->seal != seal_of(cover, size))
        return;
    letter_t answer = {0};
    pthread_mutex_lock(&flow.lock);
    if (cover->subject == SUBJECT_DISPATCHES)
        dispatch_receive(cover + 1, size - sizeof(*cover));
    else if (cover->subject == SUBJECT_QUERY)
        answer = query_answer(cover + 1);
    else
        query_take_answer(cover + 1);
    pthread_mutex_unlock(&flow.lock);
    letter_send(answer, flow.checksum->reply);
}
