/* Decodes the sections that the core puts in every snapshot. */
#include "tool/report/reader/process.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

enum {
    CHAIN_LIMIT = 1 << 12
};

uint32_t process_rank_of(uint64_t recorded)
{
    return recorded > 0 && recorded <= INT32_MAX ? (uint32_t)(recorded - 1) : RANK_UNKNOWN;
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
    const char **const strings[] = {&record->host, &record->program, &record->mpi, &record->call};

    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (!cursor_section(&sections, RECORD_SECTION_PROCESS, &section) || section.version != 1)
        return false;
    for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
        *numbers[i] = cursor_number(&section.body);
    for (size_t i = 0; i < sizeof(strings) / sizeof(strings[0]); i++)
        *strings[i] = cursor_text(&section.body, pool);
    if (section.body.left > 0) {
        record->run = cursor_number(&section.body);
        record->clock_lead = cursor_number(&section.body);
    }

    process->rank = process_rank_of(record->rank);
    return !section.body.failed && record->size <= INT32_MAX &&
           (record->size == 0 || record->rank <= record->size);
}

static bool read_chain(process_t *process, pool_t *pool)
{
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (!cursor_section(&sections, RECORD_SECTION_CHAIN, &section) || section.version != 1)
        return true;
    while (section.body.left > 0 && process->chain_length < CHAIN_LIMIT) {
        chain_entry_t entry;
        entry.name = cursor_text(&section.body, pool);
        entry.stack = cursor_text(&section.body, pool);
        cursor_number(&section.body);
        HEAP_PUSH(process->chain, process->chain_length) = entry;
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
    free(process->chain);
    *process = (process_t){0};
}
