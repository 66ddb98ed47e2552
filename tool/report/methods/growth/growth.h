/* The method `growth`: which call sites of the profile grew, against the baselines. */
#ifndef TOOL_REPORT_METHODS_GROWTH_GROWTH_H
#define TOOL_REPORT_METHODS_GROWTH_GROWTH_H

#include "tool/report/methods/method.h"

typedef enum shift {
    SHIFT_NONE,
    SHIFT_GREW, /* in some measure, whatever the others did */
    SHIFT_SHRANK,
    SHIFT_NEW,
    SHIFT_VANISHED,
} shift_t;

/* One call site, now and in the baselines. */
typedef struct compared {
    const profile_layer_t *layer; /* the run's */
    const tally_t *now;           /* NULL if it has vanished */
    const tally_t *then;          /* in the first baseline that has it; NULL if it is new */
    size_t sightings;             /* how many have it */
    /* Over all baselines, as sums over their ranks. */
    double mean[MEASURE_LIMIT], least[MEASURE_LIMIT], most[MEASURE_LIMIT];
    bool guessed; /* it was paired by its figures, for lack of lines */
    bool grew[MEASURE_LIMIT];
    shift_t shift;
    double gained_ns; /* by the mean rank of the job */
} compared_t;

/* The conclusions; all zero without a baseline. */
typedef struct growth {
    const char **baselines; /* the directories of those that are used, which are of one size */
    size_t baseline_count;
    uint32_t ranks, baseline_ranks;
    double elapsed_ns, baseline_elapsed_ns;
    map_t sites;                /* of compared_t */
    const compared_t **changed; /* the most time gained first */
    size_t changed_count;
    const char *note; /* what limits or prevents the comparison, or NULL */
} growth_t;

extern const method_t method_growth;

/* NULL if nothing was compared. */
const compared_t *growth_of(const growth_t *growth, const tally_t *site);

/* "same", "grew", "shrank", "new" or "vanished" */
const char *growth_shift_name(shift_t shift);

/* The site as it is, or else as it was. */
static inline const tally_t *growth_site(const compared_t *site)
{
    return site->now != NULL ? site->now : site->then;
}

static inline double growth_now(const compared_t *site, measure_t measure)
{
    return site->now != NULL ? (double)site->now->measures[measure].sum : 0;
}

void growth_write_text(const growth_t *growth, page_t *page, bool whole);
void growth_write_json(const void *state, json_t *document, size_t job);

/* Adds `change`, `grew` and `baseline` to a row of the profile. `site` may be NULL. */
void growth_annotate(json_t *row, const compared_t *site);

#endif
