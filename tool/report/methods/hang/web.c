/* Turns each rank's picture into gates. Whatever is in doubt counts as able to move. */
#include "tool/report/methods/hang/web.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

typedef enum standing {
    MET,      /* and takes no time */
    UNDERWAY, /* it is matched, or nothing is known of it */
    OFFERED,  /* a send that has no receive, which the library may have buffered */
    UNMET,
} standing_t;

typedef struct assessment {
    standing_t standing;
    uint32_t gate; /* that it waits for, or GATE_NONE */
} assessment_t;

static bool is_in_a_call(const stand_t *stand)
{
    return stand->stance != WAITS_OUTSIDE && stand->stance != WAITS_PENDING;
}

static const stand_t *first_stand(const actor_t *actor, bool in_a_call)
{
    for (size_t i = 0; actor != NULL && i < actor->pose->stand_count; i++) {
        const stand_t *stand = &actor->pose->stands[i];
        if (is_in_a_call(stand) == in_a_call && stand->stance != WAITS_PENDING)
            return stand;
    }
    return NULL;
}

static assessment_t assess_message(web_t *web, uint32_t rank, const need_t *need, uint32_t peer)
{
    bool receives = need->want->kind == WAITS_RECEIVE || need->want->kind == WAITS_PROBE;
    bool pictured = peer != GATE_NONE && web->parts[peer].actor != NULL &&
                    web->parts[peer].actor->pose->stand_count > 0;
    bool matched = receives ? web->ledger->matched[need - web->scene->needs]
                            : pictured && ledger_has_taker(web->ledger, rank, need);
    if (receives && !matched && need->peer == WAITS_ANY)
        return (assessment_t){UNMET, wildcard_gate(web, rank, need->want->context)};
    if (peer == GATE_NONE)
        return (assessment_t){UNDERWAY, GATE_NONE};
    if (!matched)
        return (assessment_t){need->want->kind == WAITS_SEND ? OFFERED : UNMET, peer};
    /* A transfer may need both ends to be in the library. */
    bool served = first_stand(web->parts[peer].actor, true) != NULL;
    return (assessment_t){need->want->small && served ? MET : UNDERWAY, peer};
}

static assessment_t assess(web_t *web, uint32_t rank, const need_t *need)
{
    const context_t *context = scene_context(web->scene, need->want->context);
    uint32_t peer =
        need->peer >= 0 && (uint32_t)need->peer < web->size ? (uint32_t)need->peer : GATE_NONE;
    bool doubtful = context == NULL || (context->flags & WAITS_CONTEXT_VAGUE) ||
                    need->want->kind == WAITS_LOOSE_COLLECTIVE;
    if (need->want->kind == WAITS_UNKNOWN || (doubtful && web->rigour != RIGOUR_GUESS))
        return (assessment_t){UNDERWAY, peer};
    if (need->want->kind < WAITS_COLLECTIVE)
        return assess_message(web, rank, need, peer);
    const meeting_t *meeting = meeting_join(web, rank, need);
    bool complete = meeting->absent.count == 0 && meeting->odd.count == 0;
    return (assessment_t){complete ? UNDERWAY : UNMET, complete ? GATE_NONE : meeting->gate};
}

/* A thread that needs all is stuck if one need must block it. If none must, it is blocked by one
 * that is not known, so it is stuck only if all are; and so is a thread that needs any. */
static bool weave_stand(web_t *web, uint32_t rank, const stand_t *stand)
{
    assessment_t *assessed = heap_zeroed(stand->need_count * sizeof(*assessed));
    size_t first = web->parts[rank].actor->first_need + stand->first_need;
    size_t counts[UNMET + 1] = {0};
    for (size_t i = 0; i < stand->need_count; i++) {
        assessed[i] = assess(web, rank, &web->scene->needs[first + i]);
        counts[assessed[i].standing]++;
    }
    bool all = stand->stance == WAITS_FOR_ALL && counts[UNMET] > 0;
    bool waits = counts[UNMET] + counts[OFFERED] > 0;
    bool content = stand->stance == WAITS_FOR_ANY && counts[MET] > 0;
    bool unsure = counts[UNDERWAY] > 0 && stand->stance != WAITS_POLLING;
    uint32_t gate = gates_add(&web->gates, all, !all && (!waits || content || unsure));
    gates_link(&web->gates, rank, gate, false);
    for (size_t i = 0; i < stand->need_count; i++) {
        bool holds = assessed[i].standing >= (all ? UNMET : OFFERED);
        if (assessed[i].standing != MET && assessed[i].gate != GATE_NONE) {
            gates_link(&web->gates, gate, assessed[i].gate, !holds);
            web->need_gates[first + i] = holds ? assessed[i].gate : GATE_NONE;
        }
    }
    free(assessed);
    return waits;
}

static bool is_proven_blocked(const web_t *web, const actor_t *actor)
{
    bool sampled = web->rigour == RIGOUR_PROOF;
    uint32_t required = WAITS_STEADY | (sampled ? WAITS_SAMPLED | WAITS_ALONE : 0U);
    if ((actor->flags & required) != required ||
        (actor->flags & (WAITS_SAMPLED | WAITS_ALONE)) == WAITS_SAMPLED)
        return false;
    for (size_t i = 0; i < actor->pose->stand_count; i++) {
        const stand_t *stand = &actor->pose->stands[i];
        bool elsewhere = (actor->flags & WAITS_SAMPLED) && !stand->in_mpi;
        if (stand->stance == WAITS_POLLING || (is_in_a_call(stand) && elsewhere))
            return false;
    }
    return true;
}

static bool chief_polls(const actor_t *actor)
{
    for (size_t i = 0; i < actor->pose->stand_count; i++) {
        const stand_t *stand = &actor->pose->stands[i];
        if (stand->stance == WAITS_POLLING && stand->is_chief)
            return true;
    }
    return false;
}

static role_t role_of(const web_t *web, uint32_t rank, const ranks_t *silent)
{
    const actor_t *actor = web->parts[rank].actor;
    const stand_t *stand = first_stand(actor, true);
    if (ranks_contain(silent, rank))
        return ROLE_SILENT;
    if (actor == NULL)
        return ROLE_MISSING;
    if ((actor->flags & WAITS_FINISHED) || actor->exited)
        return ROLE_DONE;
    if (actor->pose->stand_count == 0)
        return ROLE_MOVING;
    bool sampled = actor->pose->spot != NULL && (actor->flags & WAITS_SAMPLED);
    if (stand == NULL)
        return sampled && actor->pose->spot->in_mpi && (actor->flags & WAITS_STEADY) &&
                       actor->pose->spot->asleep
                   ? ROLE_INSIDE
                   : ROLE_COMPUTING;
    /* It is in a callback, or in a thread that the one in MPI does not wait for. */
    if (sampled && !actor->pose->spot->in_mpi && !chief_polls(actor))
        return ROLE_COMPUTING;
    if (stand->stance == WAITS_STARTING)
        return ROLE_STARTING;
    return stand->stance == WAITS_FINALIZING ? ROLE_DONE : ROLE_WAITING;
}

static void weave_rank(web_t *web, uint32_t rank)
{
    part_t *part = &web->parts[rank];
    const actor_t *actor = part->actor;
    bool waits = false;
    for (size_t i = 0; part->role == ROLE_WAITING && i < actor->pose->stand_count; i++) {
        const stand_t *stand = &actor->pose->stands[i];
        if (is_in_a_call(stand))
            waits |= weave_stand(web, rank, stand);
    }
    if (part->role == ROLE_WAITING && !waits)
        part->role = part->stand->stance == WAITS_POLLING ? ROLE_COMPUTING : ROLE_INSIDE;

    bool gone = part->role == ROLE_DONE && ((actor->flags & WAITS_FINISHED) || actor->exited);
    bool blocked = (part->role == ROLE_WAITING || part->role == ROLE_DONE) &&
                   (web->rigour == RIGOUR_GUESS || is_proven_blocked(web, actor));
    web->gates.items[rank].open = !gone && !blocked;
}

/* MPI_Init and MPI_Finalize wait for all the others in both libraries, though they need not. */
static void weave_ends(web_t *web, role_t role)
{
    uint32_t gate = GATE_NONE;
    for (uint32_t rank = 0; rank < web->size; rank++) {
        if (web->parts[rank].role != role || web->parts[rank].stand == NULL)
            continue;
        if (gate == GATE_NONE)
            gate = gates_add(&web->gates, false, true);
        gates_link(&web->gates, rank, gate, true);
    }
    for (uint32_t rank = 0; gate != GATE_NONE && rank < web->size; rank++)
        if (web->parts[rank].role != role)
            gates_link(&web->gates, gate, rank, true);
}

enum {
    BLOCKED_WEIGHT = 5 /* puts any need of a blocked thread before those of one that polls */
};

static int weight_of(const web_t *web, uint32_t rank, size_t need)
{
    uint32_t gate = web->need_gates[need];
    if (gate == GATE_NONE)
        return 1;
    const gate_t *awaited = &web->gates.items[gate];
    if (awaited->open)
        return gate < web->size && web->parts[gate].role != ROLE_WAITING ? 3 : 2;
    return awaited->knot != GATE_NONE && awaited->knot == web->gates.items[rank].knot ? 5 : 4;
}

/* Of several, the need that leads most directly to the cause, and then the oldest. */
static void choose_need(web_t *web, uint32_t rank)
{
    part_t *part = &web->parts[rank];
    int best = 0;
    for (size_t i = 0; part->actor != NULL && i < part->actor->pose->stand_count; i++) {
        const stand_t *stand = &part->actor->pose->stands[i];
        for (size_t k = 0; is_in_a_call(stand) && k < stand->need_count; k++) {
            size_t index = part->actor->first_need + stand->first_need + k;
            const need_t *need = &web->scene->needs[index];
            int weight =
                weight_of(web, rank, index) + (stand->stance != WAITS_POLLING ? BLOCKED_WEIGHT : 0);
            if (weight > best || (weight == best && need->number < part->need->number)) {
                best = weight;
                part->stand = stand;
                part->need = need;
            }
        }
    }
}

web_t web_weave(const scene_t *scene, const ledger_t *ledger, uint32_t size, const ranks_t *silent,
                rigour_t rigour)
{
    web_t web = {.scene = scene,
                 .ledger = ledger,
                 .rigour = rigour,
                 .size = size,
                 .parts = heap_zeroed(size * sizeof(part_t)),
                 .need_gates = heap_zeroed(scene->need_count * sizeof(uint32_t))};
    for (size_t i = 0; i < scene->need_count; i++)
        web.need_gates[i] = GATE_NONE;
    for (uint32_t rank = 0; rank < size; rank++) {
        part_t *part = &web.parts[gates_add(&web.gates, false, true)];
        part->actor = scene_actor(scene, rank);
        part->role = role_of(&web, rank, silent);
        part->stand = first_stand(part->actor, true);
    }
    for (uint32_t rank = 0; rank < size; rank++)
        weave_rank(&web, rank);
    weave_ends(&web, ROLE_STARTING);
    weave_ends(&web, ROLE_DONE);
    gates_solve(&web.gates);
    for (uint32_t rank = 0; rank < size; rank++) {
        part_t *part = &web.parts[rank];
        if (part->role == ROLE_WAITING || part->role == ROLE_INSIDE)
            choose_need(&web, rank);
        else if (part->role == ROLE_COMPUTING && part->stand == NULL)
            part->stand = first_stand(part->actor, false);
    }
    return web;
}

ranks_t web_ranks(const web_t *web, role_t role)
{
    ranks_t ranks = {0};
    for (uint32_t rank = 0; rank < web->size; rank++)
        if (web->parts[rank].role == role)
            ranks_add(&ranks, rank);
    return ranks;
}

void web_free(web_t *web)
{
    gates_free(&web->gates);
    free(web->parts);
    free(web->need_gates);
    for (size_t i = 0; i < web->meetings.count; i++)
        meeting_free(map_at(&web->meetings, i));
    map_free(&web->meetings);
    map_free(&web->wildcards);
}
