/* Asks for the sender's half of a wrong block, and answers. */
#include "query.h"

#include "flow.h"
#include "ledger.h"

#include <stdlib.h>
#include <string.h>

enum {
    REMEMBERED = 16,
    WAITING = 16,
};

/* A wrong block whose sender has been asked. */
typedef struct question {
    struct question *next;
    uint64_t number;
    file_t *file;
    evidence_t evidence;
    half_t half;
    bool direct; /* there is no third rank for the block to pass through */
} question_t;

typedef struct query {
    uint64_t cause, number;
    int32_t receiver, peer; /* its rank in the world, and as the sender's blocks name it */
    int64_t edge;
} query_t;

/* The steps follow it. */
typedef struct answer {
    uint64_t number;
    uint32_t step_count;
    uint16_t whole, overflow;
} answer_t;

typedef struct memory {
    uint64_t cause, since, until;
    strata_block_t *blocks; /* their types are held; their buffers are only addresses by now */
    int count, capacity;
} memory_t;

static question_t *questions;
static memory_t memories[REMEMBERED];
static query_t waiting[WAITING];

letter_t query_ask(const strata_collective_t *collective, const strata_block_t *block,
                   const evidence_t *evidence, file_t *file)
{
    static uint64_t count;
    const strata_comm_t *comm = collective->comm;
    letter_t letter = {strata_comm_world_rank(comm, block->peer), SUBJECT_QUERY, NULL, 0, 0};
    question_t *question = malloc(sizeof(*question));
    query_t *query = question != NULL ? (query_t *)letter_extend(&letter, sizeof(*query)) : NULL;
    if (query == NULL) {
        free(question);
        return letter;
    }
    *query = (query_t){collective->cause, ++count, strata_world_rank(), comm->rank, block->edge};
    *question = (question_t){questions,
                             count,
                             file,
                             *evidence,
                             half_copy(evidence->received),
                             comm->size <= 2 && !comm->inter};
    question->evidence.sender = letter.receiver;
    questions = question;
    return letter;
}

static void review(const question_t *question, const half_t *sent)
{
    const dossier_t *old = question->file->dossier;
    /* A half that leads to a third rank says nothing of the bytes that came here. */
    if (old == NULL || (!question->direct && link_bytes(&question->half, sent) == 0))
        return;
    evidence_t evidence = question->evidence;
    evidence.received = &question->half;
    evidence.sent = sent;
    dossier_t dossier = {.cause = old->cause,
                         .send_site = old->send_site,
                         .recipe = old->recipe != NULL ? strdup(old->recipe) : NULL};
    diagnose(&evidence, &dossier);
    file_put(question->file, &dossier);
}

void query_take_answer(const void *bytes)
{
    const answer_t *answer = bytes;
    question_t **link = &questions;
    while (*link != NULL && (*link)->number != answer->number)
        link = &(*link)->next;
    question_t *question = *link;
    if (question == NULL)
        return;
    *link = question->next;
    review(question, &(half_t){(step_t *)(answer + 1), answer->step_count, answer->whole,
                               answer->overflow, false});
    free(question->half.steps);
    free(question);
}

void query_remember(const strata_collective_t *collective, uint64_t since, uint64_t until)
{
    static size_t count;
    memory_t *memory = &memories[count++ % REMEMBERED];
    for (; memory->count > 0; memory->count--)
        flow.datatypes->release(memory->blocks[memory->count - 1].type);
    if (memory->capacity < collective->send_count) {
        free(memory->blocks);
        memory->blocks = malloc((size_t)collective->send_count * sizeof(strata_block_t));
        memory->capacity = memory->blocks != NULL ? collective->send_count : 0;
    }
    *memory = (memory_t){collective->cause, since, until, memory->blocks, 0, memory->capacity};
    for (; memory->count < collective->send_count && memory->count < memory->capacity;
         memory->count++) {
        memory->blocks[memory->count] = collective->sends[memory->count];
        flow.datatypes->hold(collective->sends[memory->count].type);
    }
}

static letter_t answer_from(const memory_t *memory, const query_t *query)
{
    letter_t letter = {query->receiver, SUBJECT_ANSWER, NULL, 0, 0};
    half_t half = {0};
    for (int i = 0; i < memory->count; i++) {
        const strata_block_t *block = &memory->blocks[i];
        if (block->type != NULL && block->edge == query->edge &&
            (block->peer == query->peer || block->peer == MPI_PROC_NULL))
            half = half_of_send(
                &(quarry_t){.data = strata_walk(block->type, block->address, block->count, false),
                            .since = memory->since,
                            .until = memory->until,
                            .thorough = true});
    }
    answer_t *answer =
        (answer_t *)letter_extend(&letter, sizeof(*answer) + half.count * sizeof(step_t));
    if (answer != NULL)
        *answer = (answer_t){query->number, (uint32_t)half.count, half.whole, half.overflow};
    if (answer != NULL && half.count > 0)
        memcpy(answer + 1, half.steps, half.count * sizeof(step_t));
    return letter;
}

letter_t query_answer(const void *bytes)
{
    static size_t count;
    const query_t *query = bytes;
    for (const memory_t *memory = memories; memory < memories + REMEMBERED; memory++)
        if (memory->cause == query->cause)
            return answer_from(memory, query);
    waiting[count++ % WAITING] = *query;
    return (letter_t){0};
}

letter_t query_answer_waiting(uint64_t cause)
{
    for (query_t *slot = waiting; slot < waiting + WAITING; slot++) {
        if (slot->cause != cause)
            continue;
        query_t query = *slot;
        slot->cause = 0;
        return query_answer(&query);
    }
    return (letter_t){0};
}
