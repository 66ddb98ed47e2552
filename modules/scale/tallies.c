/* Keeps the tallies by the numbers of their states, and saves them. */
#include "tallies.h"

#include "scale.h"

#include <stdlib.h>

enum {
    PAGE_TALLIES = 256,
    PAGES = 4096,
};

/* What a call does, as the section says it. */
enum {
    PART_LOCAL,
    PART_RECEIVES,
    PART_SENDS,
    PART_COLLECTIVE,
};

static tally_t *_Atomic pages[PAGES];

static STRATA_COLD tally_t *begin_tally(const strata_state_t *state)
{
    uint32_t index = state->number / PAGE_TALLIES;
    if (index >= PAGES)
        return NULL;
    if (pages[index] == NULL) {
        tally_t *none = NULL, *made = calloc(PAGE_TALLIES, sizeof(tally_t));
        if (made == NULL)
            return NULL;
        if (!atomic_compare_exchange_strong(&pages[index], &none, made))
            free(made);
    }
    tally_t *tally = &pages[index][state->number % PAGE_TALLIES];
    tally->first = ++scale_firsts;
    tally->state = state;
    return tally;
}

tally_t *tally_of(const strata_state_t *state)
{
    uint32_t index = state->number / PAGE_TALLIES;
    tally_t *page = index < PAGES ? pages[index] : NULL;
    if (strata_likely(page != NULL && page[state->number % PAGE_TALLIES].state != NULL))
        return &page[state->number % PAGE_TALLIES];
    return begin_tally(state);
}

void tally_note_distance(tally_t *tally, uint32_t distance)
{
    for (size_t i = 0; i < TALLY_DISTANCES; i++) {
        uint32_t found = tally->distances[i];
        if (found == 0 && atomic_compare_exchange_strong(&tally->distances[i], &found, distance))
            return;
        if (found == distance)
            return;
    }
    tally->flags |= TALLY_SCATTERED;
}

static unsigned part_of(const strata_signature_t *function)
{
    if (function->traits & STRATA_TRAIT_COLLECTIVE)
        return PART_COLLECTIVE;
    if (function->kind == STRATA_KIND_RECEIVE || function->kind == STRATA_KIND_PROBE)
        return PART_RECEIVES;
    return function->mode != STRATA_MODE_NONE || function->kind == STRATA_KIND_START ? PART_SENDS
                                                                                     : PART_LOCAL;
}

static void save_tally(strata_record_t *record, const tally_t *tally)
{
    const strata_state_t *state = tally->state;
    if (state == NULL)
        return;
    strata_record_number(record, ROW_PATH);
    strata_record_number(record, state->number);
    strata_record_number(record, tally->first);
    strata_record_number(record, part_of(state->function));
    strata_record_number(record, tally->flags);
    strata_record_number(record, tally->messages);
    strata_record_number(record, tally->bytes);
    for (size_t i = 0; i < TALLY_DISTANCES && tally->distances[i] != 0; i++)
        strata_record_number(record, tally->distances[i]);
    strata_record_number(record, 0);
}

void tallies_save(strata_record_t *record)
{
    for (size_t index = 0; index < PAGES; index++) {
        const tally_t *page = pages[index];
        for (size_t i = 0; page != NULL && i < PAGE_TALLIES; i++)
            save_tally(record, &page[i]);
    }
}
