/* Keeps a file's common records, and the memos. */
#include "tool/report/reader/commons.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    WEIGHT_LIMIT = 4 << 20,
    SHORT_KEY = 256,
};

typedef struct memo {
    const memo_kind_t *kind;
    max_align_t value[];
} memo_t;

void commons_add(commons_t *commons, frame_t frame)
{
    bool added;
    frame_t *kept =
        map_get(&commons->records, &frame.header.process, sizeof(uint64_t), sizeof(frame), &added);
    if (added)
        *kept = frame;
    else
        free(frame.stored);
}

const frame_t *commons_find(const commons_t *commons, uint64_t key)
{
    return map_find(&commons->records, &key, sizeof(key));
}

void *commons_memo(commons_t *commons, const memo_kind_t *kind, const void *scope, const void *key,
                   size_t key_size, bool *added)
{
    const void *const prefix[] = {kind, scope};
    unsigned char room[sizeof(prefix) + SHORT_KEY];
    size_t size = sizeof(prefix) + key_size;
    unsigned char *whole = size <= sizeof(room) ? room : heap_resize(NULL, size);
    memcpy(whole, (const void *)prefix, sizeof(prefix));
    memcpy(whole + sizeof(prefix), key, key_size);
    memo_t *memo = map_get(&commons->memos, whole, size, sizeof(*memo) + kind->size, added);
    if (whole != room)
        free(whole);
    memo->kind = kind;
    commons->weight += *added ? size : 0;
    return memo->value;
}

static void forget(commons_t *commons)
{
    for (size_t i = commons->memos.count; i-- > 0;) {
        memo_t *memo = map_at(&commons->memos, i);
        if (memo->kind->free != NULL)
            memo->kind->free(memo->value);
    }
    map_free(&commons->memos);
    commons->weight = 0;
}

void commons_trim(commons_t *commons)
{
    if (commons->weight > WEIGHT_LIMIT)
        forget(commons);
}

void commons_free(commons_t *commons)
{
    forget(commons);
    for (size_t i = 0; i < commons->records.count; i++)
        free(((frame_t *)map_at(&commons->records, i))->stored);
    map_free(&commons->records);
    unpacker_free(&commons->unpacker);
}
