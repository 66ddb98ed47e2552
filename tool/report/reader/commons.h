/* What the processes of one node's file have in common: its common records, and memos of all that
 * has been made of equal bytes. */
#ifndef TOOL_REPORT_READER_COMMONS_H
#define TOOL_REPORT_READER_COMMONS_H

#include "tool/report/base/map.h"
#include "tool/report/reader/cursor.h"
#include "tool/report/reader/frame.h"

typedef struct memo_kind {
    size_t size;
    void (*free)(void *memo); /* optional */
} memo_kind_t;

/* All zero is empty. */
typedef struct commons {
    map_t records; /* by key */
    map_t memos;
    size_t weight; /* of the bytes that the memos were made of */
    unpacker_t unpacker;
} commons_t;

/* Takes the frame's bytes. Ranks may write one record at the same moment, and the first stands. */
void commons_add(commons_t *commons, frame_t frame);

/* NULL if the file has no sound record with that key. */
const frame_t *commons_find(const commons_t *commons, uint64_t key);

/* The memo of this kind for a key within a scope, which is any other memo or NULL. It is zeroed if
 * it is new. */
void *commons_memo(commons_t *commons, const memo_kind_t *kind, const void *scope, const void *key,
                   size_t key_size, bool *added);

/* Drops all memos if they have grown large. No payload of the file may be open. */
void commons_trim(commons_t *commons);

void commons_free(commons_t *commons);

#endif
