/* Follows the blocks of a collective back from the receive buffer. Their way may lead through any
 * ranks, so the sender's half is left out unless one is wrong. The digests travel in `checksum`'s
 * own parcels. */
#include "digests.h"
#include "dossier.h"
#include "examiner.h"
#include "flow.h"
#include "query.h"

#include <string.h>
#include <sys/param.h>

enum {
    WINDOWS = 1024
};

/* A sender's note is this, the shape and the digests. A receiver's is the digests alone. */
typedef struct preamble {
    uint32_t shape_size;
    uint32_t contiguous;
} preamble_t;

/* The movements during a collective. Its verdict may come in a later call. */
typedef struct window {
    uint64_t cause, since, until;
} window_t;

static window_t windows[WINDOWS];

static window_t *window_of(uint64_t cause)
{
    return &windows[(cause >> 32) % WINDOWS];
}

static strata_walk_t walk_of(const strata_block_t *block)
{
    return strata_walk(block->type, block->address, block->count, false);
}

/* Returns its size. `preamble` may be NULL. */
static size_t write_preamble(const strata_type_t *type, preamble_t *preamble)
{
    size_t size;
    pthread_mutex_lock(&flow.lock);
    const char *shape = shape_of(type, &size);
    if (preamble != NULL) {
        *preamble = (preamble_t){(uint32_t)size, type->contiguous};
        memcpy(preamble + 1, shape, size);
    }
    pthread_mutex_unlock(&flow.lock);
    return sizeof(*preamble) + size;
}

size_t block_note_size(const strata_block_t *block, bool sent)
{
    return (sent ? write_preamble(block->type, NULL) : 0) + digests_size(walk_of(block).end);
}

uint64_t block_note(const strata_block_t *block, bool sent, void *note)
{
    size_t skipped = sent ? write_preamble(block->type, note) : 0;
    return digests_take(walk_of(block), (digest_t *)((char *)note + skipped));
}

void collective_starting(uint64_t cause)
{
    pthread_mutex_lock(&flow.lock);
    *window_of(cause) = (window_t){cause, trace_mark(), 0};
    pthread_mutex_unlock(&flow.lock);
}

/* All but the block. With a window that is forgotten, it has no movements. */
static quarry_t quarry_of(const strata_collective_t *collective)
{
    const window_t *window = window_of(collective->cause);
    quarry_t quarry = {.home = UINTPTR_MAX};
    if (window->cause == collective->cause) {
        quarry.since = window->since;
        quarry.until = window->until;
    }
    for (int i = 0; i < collective->send_count; i++) {
        const strata_block_t *block = &collective->sends[i];
        if (block->type == NULL)
            continue;
        uintptr_t first = (uintptr_t)block->address + (uintptr_t)block->type->true_lb;
        uintptr_t last = first + (uintptr_t)((block->count - 1) * block->type->extent);
        quarry.home = MIN(quarry.home, MIN(first, last));
        quarry.home_end =
            MAX(quarry.home_end, MAX(first, last) + (uintptr_t)block->type->true_extent);
    }
    return quarry;
}

static void count_blocks(const strata_collective_t *collective)
{
    quarry_t quarry = quarry_of(collective);
    bool stays = collective->in_place ||
                 (collective->function->kind == STRATA_KIND_BCAST && !collective->comm->inter);
    if (collective->send_count > 0)
        query_remember(collective, quarry.since, quarry.until);
    for (int i = 0; i < collective->receive_count; i++) {
        const strata_block_t *block = &collective->receives[i];
        if (block->type == NULL || (stays && block->peer == collective->comm->rank))
            continue;
        quarry.data = walk_of(block);
        half_t half = half_of_receive(&quarry, NULL);
        flow_count(COUNT_BLOCK_BYTES, quarry.data.end);
        flow_count(COUNT_BLOCK_BYTES_TRACED, link_bytes(&half, NULL));
        flow_count(COUNT_OVERFLOWS, half.overflow);
    }
}

void collective_completed(const strata_collective_t *collective)
{
    pthread_mutex_lock(&flow.lock);
    window_t *window = window_of(collective->cause);
    if (window->cause == collective->cause)
        window->until = trace_mark();
    if (!collective->reduces)
        count_blocks(collective);
    dossiers_note_collective(collective->cause, collective->reduces);
    for (letter_t answer; (answer = query_answer_waiting(collective->cause)).bytes != NULL;) {
        pthread_mutex_unlock(&flow.lock);
        letter_send(answer, flow.checksum->mail);
        pthread_mutex_lock(&flow.lock);
    }
    pthread_mutex_unlock(&flow.lock);
}

/* NULL if a transport has spoilt the note itself. */
static const preamble_t *preamble_of(strata_note_t note, int64_t bytes)
{
    const preamble_t *preamble = note.bytes;
    if (note.size < sizeof(*preamble) || preamble->shape_size == 0 ||
        note.size != sizeof(*preamble) + preamble->shape_size + digests_size(bytes))
        return NULL;
    return ((const char *)(preamble + 1))[preamble->shape_size - 1] == '\0' ? preamble : NULL;
}

/* Files what the receiver knows, and returns its query to the sender. */
static letter_t examine_block(const strata_collective_t *collective, const strata_block_t *block,
                              const preamble_t *preamble, const digest_t *received,
                              dossier_t *dossier, file_t *file)
{
    quarry_t quarry = quarry_of(collective);
    quarry.data = walk_of(block);
    quarry.thorough = true;
    half_t half = half_of_receive(&quarry, NULL);
    int64_t bytes = quarry.data.end;
    const char *shape = preamble != NULL ? (const char *)(preamble + 1) : NULL;
    evidence_t evidence = {
        .received = &half, .bytes = bytes, .grain = DIGEST_BLOCK, .delivered = bytes};
    if (preamble != NULL) {
        const digest_t *sent = (const digest_t *)(shape + preamble->shape_size);
        evidence.wrong = digests_compare(sent, received, bytes);
        evidence.shift = digests_find_shift(sent, received, bytes, evidence.wrong, NULL);
        evidence.plain = preamble->contiguous && block->type->contiguous;
    }
    if (evidence.wrong.first == evidence.wrong.end) {
        evidence.wrong = (range_t){0, bytes};
        evidence.grain = bytes;
    }
    diagnose(&evidence, dossier);

    size_t size;
    const char *call = collective->function->name;
    dossier->recipe =
        recipe_text(&(recipe_t){.send = {call, shape, bytes},
                                .receive = {call, shape_of(block->type, &size), bytes},
                                .sender = block->peer,
                                .receiver = collective->comm->rank,
                                .collective = collective});
    file_put(file, dossier);
    return query_ask(collective, block, &evidence, file);
}

void collective_wrong_block(const strata_collective_t *collective, const strata_finding_t *finding,
                            const strata_block_t *block, strata_note_t sent, strata_note_t received)
{
    bool is_new;
    letter_t query = {0};
    pthread_mutex_lock(&flow.lock);
    file_t *file = file_for(finding->where, finding->related->where, &is_new);
    if (is_new) {
        dossier_t dossier = {.cause = collective->cause, .send_site = finding->related->where};
        query = examine_block(collective, block, preamble_of(sent, walk_of(block).end),
                              received.bytes, &dossier, file);
    }
    strata_finding_t broken = *finding;
    broken.kind = "broken-flow";
    file_report(file, broken);
    pthread_mutex_unlock(&flow.lock);
    letter_send(query, flow.checksum->reply);
}

/* Arithmetic leaves no trace. The report learns from the dossier which copies to suspect. */
void collective_wrong_element(const strata_collective_t *collective,
                              const strata_finding_t *finding, const char *op,
                              const strata_basic_t *basic, size_t elements, size_t element)
{
    bool is_new;
    size_t size;
    const strata_type_t *type = flow.datatypes->find(basic->handle);
    pthread_mutex_lock(&flow.lock);
    file_t *file = file_for(finding->where, (uintptr_t)op * 31 + (uintptr_t)basic, &is_new);
    if (is_new) {
        const side_t side = {collective->function->name,
                             type != NULL ? shape_of(type, &size) : NULL,
                             (int64_t)elements * basic->size};
        int rank = collective->comm != NULL ? collective->comm->rank : 0;
        int64_t offset = (int64_t)element * basic->size;
        file_put(file, &(dossier_t){.cause = collective->cause,
                                    .wrong = {offset, offset + basic->size},
                                    .bad = -1,
                                    .recipe = recipe_text(
                                        &(recipe_t){side, side, -1, rank, -1, collective, op})});
    }
    file_report(file, *finding);
    pthread_mutex_unlock(&flow.lock);
}
