/* Turns anomalies into findings. */
#include "tool/report/methods/model/anomalies.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const cause_names[] = {
    [CAUSE_COMPUTED] = "computed", [CAUSE_SLEPT] = "slept",   [CAUSE_FILES] = "files",
    [CAUSE_BLOCKED] = "blocked",   [CAUSE_THREAD] = "thread", [CAUSE_CROWDED] = "core",
    [CAUSE_STALLED] = "stalled",   [CAUSE_DETOUR] = "detour",
};

typedef struct wording {
    const inquiry_t *inquiry;
    const division_t *division;
    const anomaly_t *anomaly;
    const evidence_t *lead;
    page_t page; /* only to format figures */
} wording_t;

static const char *time_of(const wording_t *wording, double ns)
{
    return page_time(&wording->page, fmax(ns, 0));
}

static void say_when(const wording_t *wording, char **text)
{
    const evidence_t *lead = wording->lead, *onset = wording->anomaly->onset;
    bool counted = lead->track->subject->last_phase > 0;
    if (lead->extent == EXTENT_THROUGHOUT) {
        heap_append(text, "all through the run");
        return;
    }
    if (counted && ranks_size(&lead->phases) > 1)
        heap_append(text, "in %ju phases from phase %ju on", (uintmax_t)ranks_size(&lead->phases),
                    (uintmax_t)onset->phase);
    else if (counted)
        heap_append(text, "in phase %ju", (uintmax_t)onset->phase);
    heap_append(text, "%s%s%s into the run", counted ? ", " : "", lead->visits > 1 ? "from " : "",
                time_of(wording, onset->began - wording->inquiry->run.began));
    if (!counted && lead->visit > 0 && lead->series->all.gap.count > 1 &&
        lead->cause < CAUSE_THREAD)
        heap_append(text, " (visit %.0f of %.0f)", lead->visit, lead->series->all.gap.count);
}

static void say_what(const wording_t *wording, char **text)
{
    const evidence_t *lead = wording->lead;
    const char *observed = time_of(wording, lead->observed);
    if (lead->is_void) {
        heap_append(text, "sent to MPI_PROC_NULL in %s", lead->from.call);
    } else if (lead->cause == CAUSE_DETOUR) {
        heap_append(text, "went from %s straight to %s", lead->from.call, lead->to.call);
    } else if (lead->cause == CAUSE_STALLED || lead->cause == CAUSE_BLOCKED) {
        heap_append(text, "%s %s in %s", lead->cause == CAUSE_BLOCKED ? "spent" : "has waited for",
                    observed, lead->cause == CAUSE_BLOCKED ? lead->to.call : lead->from.call);
    } else if (lead->cause == CAUSE_THREAD || lead->cause == CAUSE_CROWDED) {
        heap_append(text, "took %s between calls for work of %s,", observed,
                    time_of(wording, lead->expected));
    } else if (lead->extent == EXTENT_OPEN) {
        heap_append(text, "has made no call for %s since %s", observed, lead->from.call);
    } else {
        heap_append(text, "took %s between %s and %s", observed, lead->from.call, lead->to.call);
        if (lead->visits > 1)
            heap_append(text, " in %.0f visits", lead->visits);
    }
    bool has_expected = lead->cause <= CAUSE_FILES && lead->series != NULL;
    if (has_expected || (lead->cause == CAUSE_STALLED && lead->expected > 0))
        heap_append(text, ", where %s was expected,", time_of(wording, lead->expected));
}

static void say_why(const wording_t *wording, char **text)
{
    const evidence_t *lead = wording->lead;
    switch (lead->cause) {
    case CAUSE_COMPUTED:
        heap_append(text, "its code took longer, with %s of CPU time",
                    time_of(wording, lead->observed - lead->lost - lead->slept));
        if (4 * lead->lost > lead->observed)
            heap_append(text, " and %s without a core", time_of(wording, lead->lost));
        break;
    case CAUSE_SLEPT:
    case CAUSE_BLOCKED:
        heap_append(text, "it slept for %s of that", time_of(wording, lead->slept));
        break;
    case CAUSE_FILES:
        heap_append(text, "it read or wrote files, and slept for %s",
                    time_of(wording, lead->slept));
        break;
    case CAUSE_THREAD:
        heap_append(text, "another thread of its process was busy, with %s of CPU time",
                    time_of(wording, lead->others));
        break;
    case CAUSE_CROWDED:
        heap_append(text, "something else had its core for %s", time_of(wording, lead->lost));
        break;
    case CAUSE_STALLED:
        heap_append(text, "all ranks wait in MPI, as when a message is lost");
        break;
    case CAUSE_DETOUR:
        if (lead->is_void)
            heap_append(text, "it %s, as if a message was dropped",
                        lead->by_baseline ? "does not in the baseline"
                                          : "otherwise sends to a rank there");
        else
            heap_append(text, "no other rank%s does so, as if a call was left out or repeated",
                        lead->by_baseline ? " and no baseline" : "");
        if (lead->extent == EXTENT_OPEN)
            heap_append(text, "; all ranks now wait in MPI");
        break;
    }
}

static const char *message_of(const wording_t *wording)
{
    const anomaly_t *anomaly = wording->anomaly;
    pool_t *pool = wording->page.pool;
    char *text = NULL;
    if (ranks_size(&anomaly->ranks) > 1)
        heap_append(&text, "%s%s %s; ", ranks_phrase(&anomaly->ranks, pool),
                    anomaly->has_more ? " and more" : "",
                    wording->lead->by_baseline ? "were slower than in the baseline" : "were slow");
    heap_append(&text, "rank %u ", wording->lead->track->subject->rank);
    say_what(wording, &text);
    heap_append(&text, " ");
    say_when(wording, &text);
    heap_append(&text, ": ");
    say_why(wording, &text);
    if (anomaly->edges > 1)
        heap_append(&text, "; with %s it lost %s",
                    page_counted(&wording->page, anomaly->edges - 1, "more transition"),
                    time_of(wording, anomaly->excess));
    return pool_take(pool, text);
}

static void add_number(finding_t *finding, const char *name, double number)
{
    const double largest = 0x1p62;
    HEAP_PUSH(finding->facts, finding->fact_count) =
        (fact_t){.name = name, .number = llround(fmin(fmax(number, 0), largest))};
}

static void add_text(finding_t *finding, const char *name, const char *text)
{
    HEAP_PUSH(finding->facts, finding->fact_count) = (fact_t){.name = name, .text = text};
}

static void add_phase_facts(const wording_t *wording, finding_t *finding)
{
    const evidence_t *onset = wording->anomaly->onset;
    const window_t *window = &onset->track->windows[onset->window];
    const division_t *division = wording->division;
    add_number(finding, "phase", (double)onset->phase);
    if (ranks_size(&wording->lead->phases) > 1)
        add_text(finding, "phases",
                 pool_take(wording->page.pool, ranks_text(&wording->lead->phases)));
    size_t *parts = model_parts(division, &wording->inquiry->run, onset->track);
    add_number(finding, "part", (double)parts[onset->window]);
    free(parts);
    if (division->by == CUT_LOOP)
        add_number(finding, "round", model_round(division, onset->track, onset->window));
    if (onset->visit > 0)
        add_number(finding, "visit", onset->visit);
    double lead = onset->track->subject->clock_lead;
    add_number(finding, "began_ns", onset->began + lead);
    add_number(finding, "from_ns", window->began + lead);
    add_number(finding, "until_ns",
               (onset->extent == EXTENT_OPEN ? onset->ended : window->ended) + lead);
}

static void add_facts(const wording_t *wording, finding_t *finding)
{
    const evidence_t *lead = wording->lead;
    double tolerated = fmax(wording->inquiry->floor / 2, lead->noise);
    add_phase_facts(wording, finding);
    add_number(finding, "score", fmax(wording->anomaly->strength / fmax(tolerated, 1), 1));
    add_text(finding, "cause", cause_names[lead->cause]);
    add_text(finding, "against", lead->by_baseline ? "baseline" : "peers");
    add_number(finding, "visits", lead->visits);
    add_number(finding, "expected_ns", lead->expected);
    add_number(finding, "observed_ns", lead->observed);
    if (lead->cause == CAUSE_STALLED || lead->cause == CAUSE_DETOUR)
        return;
    add_number(finding, "cpu_ns", lead->observed - lead->slept - lead->lost);
    add_number(finding, "slept_ns", lead->slept);
    add_number(finding, "lost_ns", lead->lost);
    if (lead->cause == CAUSE_THREAD)
        add_number(finding, "threads_ns", lead->others);
}

static const place_t *own_place(const node_t *node)
{
    return node->where != NULL && node->where->application ? node->where : NULL;
}

static void add_finding(const wording_t *wording, size_t order)
{
    const evidence_t *lead = wording->lead;
    const node_t *node = lead->cause == CAUSE_BLOCKED ? &lead->to : &lead->from;
    bool own_doing = lead->cause <= CAUSE_SLEPT || lead->cause == CAUSE_DETOUR;
    finding_t *finding = findings_add(
        wording->inquiry->conclusion->findings,
        (finding_t){.kind = "anomaly",
                    .blame = own_doing ? STRATA_BLAME_APPLICATION : STRATA_BLAME_UNKNOWN,
                    .precedence = PRECEDENCE_INFERENCE,
                    .order = order,
                    .count = lead->bursts > 1 ? (uint64_t)lead->bursts : 0,
                    .message = message_of(wording),
                    .call = node->call,
                    .where = own_place(node)},
        &wording->anomaly->ranks);
    if (node == &lead->from && lead->to.call != NULL) {
        related_t after = {.call = lead->to.call, .where = own_place(&lead->to)};
        ranks_merge(&after.ranks, &wording->anomaly->ranks);
        HEAP_PUSH(finding->related, finding->related_count) = after;
    }
    add_facts(wording, finding);
}

/* The findings of a hang or a crash know who and where, but not when. */
static void lend_phase(const inquiry_t *inquiry, finding_t *finding)
{
    const subject_t *subject = model_cohort_rank(&inquiry->run, ranks_first(&finding->ranks));
    for (size_t i = 0; i < finding->fact_count; i++)
        if (strcmp(finding->facts[i].name, "phase") == 0)
            return;
    if (subject == NULL || inquiry->conclusion->outcome == OUTCOME_FINISHED)
        return;
    const track_t *track = subject->main;
    add_number(finding, "phase", (double)track->position.phase);
    add_number(finding, "from_ns",
               track->windows[track->window_count - 1].began + subject->clock_lead);
    add_number(finding, "until_ns", track->position.now + subject->clock_lead);
}

void model_add_findings(const inquiry_t *inquiry, const anomalies_t *anomalies,
                        const division_t *division)
{
    findings_t *findings = inquiry->conclusion->findings;
    for (size_t i = 0; i < findings->count; i++) {
        finding_t *finding = &findings->items[i];
        if (finding->severity == STRATA_ERROR &&
            (finding->precedence == PRECEDENCE_HANG || finding->precedence == PRECEDENCE_CRASH))
            lend_phase(inquiry, finding);
    }
    for (size_t i = 0; i < anomalies->count; i++) {
        const anomaly_t *anomaly = &anomalies->items[i];
        page_t page = {.pool = inquiry->conclusion->study->pool};
        add_finding(&(wording_t){inquiry, division, anomaly, anomaly->lead, page}, i);
    }
}
