/* The graph may grow meanwhile, so each part names only what the parts before it hold. */
#include "save.h"

#include "walker.h"

enum {
    FLAG_POLLS = 1,
    FLAG_COLLECTIVE = 2,
    FLAG_WILDCARD = 4,
};

static void save_frames(strata_record_t *record, uint32_t count)
{
    strata_record_number(record, count);
    for (uint32_t number = 1; number <= count; number++) {
        const strata_path_frame_t *frame = shelf_item(&graph.frames, number);
        strata_record_number(record, number - shelf_number(&graph.frames, frame->caller));
        strata_record_location(record, frame->location);
    }
}

static void save_states(strata_record_t *record, uint32_t count)
{
    strata_record_number(record, count);
    for (uint32_t number = 1; number <= count; number++) {
        const state_t *state = shelf_item(&graph.states, number);
        uint32_t traits = state->public.function->traits;
        strata_record_number(record, state->namesake);
        if (state->namesake == 0)
            strata_record_string(record, state->public.function->name);
        strata_record_number(record, (traits & STRATA_TRAIT_POLLS ? FLAG_POLLS : 0) |
                                         (traits & STRATA_TRAIT_COLLECTIVE ? FLAG_COLLECTIVE : 0) |
                                         (state->wildcard ? FLAG_WILDCARD : 0));
        strata_record_number(record, shelf_number(&graph.frames, state->public.path));
    }
}

static void save_edges(strata_record_t *record, uint32_t count)
{
    strata_record_number(record, count);
    for (uint32_t number = 1; number <= count; number++) {
        const strata_edge_t *edge = shelf_item(&graph.edges, number);
        strata_record_number(record, shelf_number(&graph.states, edge->from));
        strata_record_number(record, edge->to->number);
    }
}

static void save_walker(strata_record_t *record, const walker_t *walker, uint32_t state_count,
                        uint32_t edge_count)
{
    const strata_state_t *state = walker->last->to;
    strata_record_number(record, state != NULL && state->number <= state_count ? state->number : 0);
    strata_record_number(record, walker->stance);
    /* As ages, the times of the edges that a loop uses take one byte each. */
    uint64_t now = walker->calls;
    for (const pass_t *pass = walker->newest_pass; pass != NULL; pass = pass->older) {
        uint64_t count = pass->count, latest = pass->latest;
        if (count == 0 || pass->edge->number > edge_count)
            continue;
        strata_record_number(record, pass->edge->number);
        strata_record_number(record, count);
        strata_record_number(record, latest < now ? now - latest : 0);
    }
    strata_record_number(record, 0);
}

void paths_save(strata_record_t *record)
{
    uint32_t edge_count = graph.edges.count;
    uint32_t state_count = graph.states.count;
    uint32_t frame_count = graph.frames.count;
    strata_record_number(record, graph.full);
    save_frames(record, frame_count);
    save_states(record, state_count);
    save_edges(record, edge_count);
    strata_record_common(record);
    for (const walker_t *walker = walker_newest(); walker != NULL; walker = walker->older)
        save_walker(record, walker, state_count, edge_count);
}
