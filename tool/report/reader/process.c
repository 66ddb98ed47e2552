/* Decodes the sections that the core puts in every snapshot. */
#include "tool/report/reader/process.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

enum {
    CHAIN_LIMIT = 1 << 12,
    NAME_COUNT = 4,
};

typedef struct chain {
    chain_entry_t *entries;
    size_t length;
} chain_t;

uint32_t process_rank_of(uint64_t recorded)
{
    return recorded > 0 && recorded <= INT32_MAX ? (uint32_t)(recorded - 1) : RANK_UNKNOWN;
}

/* They are the same on most processes of a node. */
static void read_names(process_t *process, cursor_t *body, pool_t *pool)
{
    record_process_t *record = &process->record;
    const char **const strings[NAME_COUNT] = {&record->host, &record->program, &record->mpi,
                                              &record->call};
    static const memo_kind_t kind = {sizeof(const char *[NAME_COUNT]), NULL};
    cursor_t start = *body;
    for (size_t i = 0; i < NAME_COUNT; i++)
        cursor_bytes(body);
    bool added;
    const char **names = commons_memo(process->payload.commons, &kind, NULL, start.at,
                                      start.left - body->left, &added);
    for (size_t i = 0; i < NAME_COUNT; i++) {
        if (added)
            names[i] = cursor_text(&start, pool);
        *strings[i] = names[i];
    }
}

static bool read_record(process_t *process, pool_t *pool)
{
    record_process_t *record = &process->record;
    uint64_t *const numbers[] = {
        &record->rank,         &record->size,         &record->state,     &record->code,
        &record->where_object, &record->where_offset, &record->finalized, &record->alerted,
        &record->spawned,      &record->started_ns,   &record->saved_ns,  &record->elapsed_ns,
        &record->node,         &record->launcher,     &record->pid,       &record->start_ticks,
    };

    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (!cursor_section(&sections, RECORD_SECTION_PROCESS, &section) || section.version != 1)
        return false;
    for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
        *numbers[i] = cursor_number(&section.body);
    read_names(process, &section.body, pool);
    if (section.body.left > 0) {
        record->run = cursor_number(&section.body);
        record->clock_lead = cursor_number(&section.body);
    }
    if (section.body.left > 0)
        record->outlived = cursor_number(&section.body);

    process->rank = process_rank_of(record->rank);
    return !section.body.failed && record->size <= INT32_MAX &&
           (record->size == 0 || record->rank <= record->size);
}

static void decode_chain(void *common, cursor_t *body, const payload_t *payload, void *pool)
{
    (void)payload;
    chain_t *chain = common;
    while (body->left > 0 && chain->length < CHAIN_LIMIT) {
        chain_entry_t entry;
        entry.name = cursor_text(body, pool);
        entry.stack = cursor_text(body, pool);
        cursor_number(body);
        HEAP_PUSH(chain->entries, chain->length) = entry;
    }
}

static void free_chain(void *common)
{
    free(((chain_t *)common)->entries);
}

static bool read_chain(process_t *process, pool_t *pool)
{
    static const common_kind_t kind = {sizeof(chain_t), decode_chain, free_chain};
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (!cursor_section(&sections, RECORD_SECTION_CHAIN, &section) || section.version != 1)
        return true;
    const chain_t *chain = payload_common(&process->payload, &section, &kind, pool);
    if (chain != NULL) {
        process->chain = chain->entries;
        process->chain_length = chain->length;
    }
    return !section.body.failed;
}

bool process_open(process_t *process, const frame_t *frame, symbols_t *symbols, pool_t *pool)
{
    *process = (process_t){.truncated = (frame->header.flags & RECORD_TRUNCATED) != 0};
    if (payload_open(&process->payload, frame, symbols) && read_record(process, pool) &&
        read_chain(process, pool))
        return true;
    process_close(process);
    return false;
}

void process_close(process_t *process)
{
    payload_close(&process->payload);
    *process = (process_t){0};
}
