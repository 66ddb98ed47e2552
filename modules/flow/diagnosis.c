/* Says which hop broke a message that is known to be wrong. The rules go from proof to inference.
 */
#include "dossier.h"

#include "flow.h"

#include <sys/param.h>

/* The steps that one byte took, from the receiver back. */
typedef struct way {
    const step_t *steps[MOST_HOPS];
    int count;
    int received; /* how many of them are the receiver's */
    spot_t entry; /* where the receiver took the byte from */
    bool linked;  /* and the sender had put it there */
} way_t;

static bool holds(const step_t *step, int64_t offset)
{
    return offset >= step->offset && offset < step_end(step);
}

/* The step that has the byte at this spot. `moves` is false for the place of a buffer. */
static const step_t *writer_of(const half_t *half, int64_t offset, spot_t spot, bool moves)
{
    for (const step_t *step = half->steps; step < half->steps + half->count; step++)
        if (holds(step, offset) && (step->primitive != PRIMITIVE_NONE) == moves &&
            same_spot(step_spot(step, END_TO, offset), spot))
            return step;
    return NULL;
}

static spot_t climb(way_t *way, const half_t *half, int64_t offset, spot_t spot, int limit)
{
    const step_t *step;
    while (way->count < limit && (step = writer_of(half, offset, spot, true)) != NULL) {
        way->steps[way->count++] = step;
        spot = step_spot(step, END_FROM, offset);
    }
    return spot;
}

static way_t way_of(const evidence_t *evidence, int64_t offset)
{
    way_t way = {0};
    const half_t *sent = evidence->sent;
    spot_t end = {SPACE_BUFFER, (uint64_t)offset};
    way.entry = climb(&way, evidence->received, offset, end, MOST_HOPS / 2);
    way.received = way.count;
    const step_t *place = way.count == 0 ? writer_of(evidence->received, offset, end, false) : NULL;
    if (place != NULL)
        way.entry = step_spot(place, END_FROM, offset);
    if (sent == NULL)
        return way;
    climb(&way, sent, offset, way.entry, MOST_HOPS);
    way.linked = way.count > way.received || writer_of(sent, offset, way.entry, false) != NULL;
    for (size_t i = 0; !way.linked && way.count == way.received && i < sent->count; i++)
        if (holds(&sent->steps[i], offset) && (sent->steps[i].flags & STEP_LAST))
            climb(&way, sent, offset, step_spot(&sent->steps[i], END_TO, offset), MOST_HOPS);
    return way;
}

static bool is_senders(const evidence_t *evidence, const step_t *step)
{
    const half_t *sent = evidence->sent;
    return sent != NULL && (uintptr_t)step - (uintptr_t)sent->steps < sent->count * sizeof(*step);
}

/* `bad` may be NULL. */
static void conclude(const evidence_t *evidence, way_t way, const step_t *bad, basis_t basis,
                     dossier_t *dossier)
{
    bool on_way = false;
    for (int i = 0; bad != NULL && i < way.count; i++)
        on_way |= way.steps[i] == bad;
    if (!on_way && bad != NULL)
        way = (way_t){.steps = {bad}, .count = 1};
    dossier->basis = basis;
    dossier->hop_count = way.count;
    for (int i = 0; i < way.count; i++) {
        const step_t *step = way.steps[way.count - 1 - i];
        dossier->hops[i] =
            (hop_t){is_senders(evidence, step) ? evidence->sender : strata_world_rank(), *step};
        dossier->bad = step == bad ? i : dossier->bad;
    }
}

/* Content gives whole blocks; the trace may know the very bytes in the first and the last. */
static void sharpen(const evidence_t *evidence, range_t exact, dossier_t *dossier)
{
    range_t *wrong = &dossier->wrong;
    if (exact.first > wrong->first && exact.first < MIN(wrong->first + evidence->grain, wrong->end))
        wrong->first = exact.first;
    if (exact.end < wrong->end && exact.end > MAX(wrong->end - evidence->grain, wrong->first))
        wrong->end = exact.end;
}

static const step_t *spoilt_step(const half_t *half, range_t wrong)
{
    for (size_t i = 0; half != NULL && i < half->count; i++) {
        const step_t *step = &half->steps[i];
        if (step->damage != DAMAGE_NONE && step->bad < wrong.end && step->bad_end > wrong.first)
            return step;
    }
    return NULL;
}

static bool by_comparison(const evidence_t *evidence, dossier_t *dossier)
{
    const step_t *step = spoilt_step(evidence->sent, evidence->wrong);
    if (step == NULL && (step = spoilt_step(evidence->received, evidence->wrong)) == NULL)
        return false;
    dossier->damage = (damage_t)step->damage;
    dossier->shift = step->shift;
    sharpen(evidence, (range_t){step->bad, step->bad_end}, dossier);
    int64_t offset = step->bad_end > 0 ? MAX(step->bad, dossier->wrong.first) : step->bad;
    conclude(evidence, way_of(evidence, offset), step, BASIS_COMPARISON, dossier);
    return true;
}

static bool by_bounds(const evidence_t *evidence, dossier_t *dossier)
{
    const stray_t *stray = &evidence->stray;
    if (stray->address == 0)
        return false;
    way_t way = way_of(evidence, stray->offset);
    const step_t *bad = NULL;
    for (size_t i = 0; i < evidence->received->count; i++) {
        const step_t *step = &evidence->received->steps[i];
        bad = step->movement == stray->movement && holds(step, stray->offset) ? step : bad;
    }
    if (evidence->wrong.first == evidence->wrong.end) {
        dossier->damage = DAMAGE_STRAY;
        dossier->wrong = (range_t){stray->edge, stray->edge + stray->bytes};
    } else {
        dossier->damage = DAMAGE_MISPLACED;
    }
    conclude(evidence, way, bad, BASIS_BOUNDS, dossier);
    return true;
}

/* `end` is the one at which the half's movements touch the buffer. */
static bool by_gap(const evidence_t *evidence, const half_t *half, end_t end, dossier_t *dossier)
{
    range_t gap, wrong = dossier->wrong;
    if (half == NULL || !link_find_gap(half, end, evidence->bytes, &gap) ||
        gap.first >= wrong.first + evidence->grain || gap.end <= wrong.first ||
        way_of(evidence, gap.first).linked)
        return false;
    int64_t offset = gap.first > 0 ? gap.first - 1 : gap.end;
    const step_t *bad = NULL;
    for (const step_t *step = half->steps; step < half->steps + half->count; step++)
        if (step->primitive != PRIMITIVE_NONE && step->spots[end].space == SPACE_BUFFER &&
            holds(step, offset))
            bad = step;
    if (dossier->damage != DAMAGE_MISPLACED)
        dossier->damage = DAMAGE_LOST;
    sharpen(evidence, gap, dossier);
    conclude(evidence, way_of(evidence, offset), bad, BASIS_GAP, dossier);
    return true;
}

/* Counts on a connection may be off, which makes all of a message look misplaced. */
static bool by_place(const evidence_t *evidence, const way_t *way, dossier_t *dossier)
{
    if (way->linked || way->received == 0 || way->count == way->received)
        return false;
    const step_t *taken = way->steps[way->received - 1], *put = way->steps[way->received];
    if (put->spots[END_TO].space != way->entry.space ||
        (way->entry.space % SPACE_KINDS == SPACE_SOCKET &&
         link_bytes(evidence->received, evidence->sent) == 0))
        return false;
    dossier->damage = DAMAGE_MISPLACED;
    conclude(evidence, *way, put->flags & STEP_FOREIGN ? put : taken, BASIS_PLACE, dossier);
    return true;
}

static bool sums_differ(const step_t *a, const step_t *b)
{
    return (a->flags & b->flags & STEP_SUMMED) && a->offset == b->offset && a->bytes == b->bytes &&
           a->unit == b->unit && a->sum != b->sum;
}

/* Code that stands between the library and our hook may have worked on a copy after we saw it. */
static bool by_change(const evidence_t *evidence, const way_t *way, dossier_t *dossier)
{
    for (int i = way->linked ? way->count : way->received; --i > 0;) {
        const step_t *earlier = way->steps[i], *later = way->steps[i - 1];
        if (sums_differ(earlier, later)) {
            conclude(evidence, *way, earlier->flags & STEP_FOREIGN ? earlier : later, BASIS_CHANGE,
                     dossier);
            return true;
        }
    }
    const step_t *last = way->steps[0];
    if (way->received == 0 || !(last->flags & STEP_CHANGED))
        return false;
    if (last->flags & STEP_FOREIGN)
        conclude(evidence, *way, last, BASIS_CHANGE, dossier);
    else
        conclude(evidence, *way, NULL,
                 last->movement < evidence->exposed ? BASIS_PROGRAM : BASIS_CHANGE, dossier);
    return true;
}

/* Of a connection's two ends it takes the one whose function is not the C library's own. */
static bool by_elimination(const evidence_t *evidence, const way_t *way, dossier_t *dossier)
{
    const step_t *bad = NULL;
    const unsigned tampered = STEP_FOREIGN | STEP_REPLACED;
    for (int i = 0; i < way->count; i++) {
        const step_t *step = way->steps[i];
        if (step->primitive >= PRIMITIVE_VM_READV && !(step->flags & STEP_COMPARED) &&
            (bad == NULL || (step->flags & tampered & ~bad->flags) != 0))
            bad = step;
    }
    if (bad == NULL || !(way->linked || evidence->plain))
        return false;
    conclude(evidence, *way, bad, BASIS_ELIMINATION, dossier);
    return true;
}

static void describe_content(const evidence_t *evidence, dossier_t *dossier)
{
    dossier->wrong = (range_t){MAX(evidence->wrong.first, 0), evidence->wrong.end};
    dossier->shift = evidence->shift;
    dossier->damage = evidence->shift != 0 ? DAMAGE_MISPLACED : DAMAGE_ALTERED;
    if (evidence->delivered >= evidence->bytes)
        return;
    if (dossier->wrong.first + evidence->grain > evidence->delivered) {
        dossier->wrong.first = evidence->delivered;
        dossier->damage = DAMAGE_LOST;
    }
    dossier->wrong.end = evidence->bytes;
}

void diagnose(const evidence_t *evidence, dossier_t *dossier)
{
    dossier->bad = -1;
    describe_content(evidence, dossier);
    if (by_comparison(evidence, dossier) || by_bounds(evidence, dossier))
        return;
    /* The last byte of the first wrong block is in the same movement as most wrong ones. */
    range_t wrong = dossier->wrong;
    way_t way = way_of(evidence, MIN(wrong.first + evidence->grain, wrong.end) - 1);
    if (flow.meddlers ||
        !(by_gap(evidence, evidence->received, END_TO, dossier) ||
          by_gap(evidence, evidence->sent, END_FROM, dossier) ||
          by_place(evidence, &way, dossier) || by_change(evidence, &way, dossier) ||
          by_elimination(evidence, &way, dossier)))
        conclude(evidence, way, NULL, BASIS_NONE, dossier);
}
