/* From a wait-for graph to the few ranks to look at, and the words that say why. */
#ifndef TOOL_REPORT_METHODS_HANG_STORY_H
#define TOOL_REPORT_METHODS_HANG_STORY_H

#include "tool/report/methods/hang/web.h"
#include "tool/report/methods/method.h"

typedef struct teller {
    const web_t *web;
    const summary_t *summary; /* for the ranks' progress; NULL if the scene is not the last */
    page_t page;              /* for its figures and places */
} teller_t;

/* Both add findings that have all but a kind, a severity and a precedence. The first is for the
 * graph's knots, and the second for a job that stands still, whatever the cause. */
void story_of_knots(const teller_t *teller, findings_t *findings);
void story_of_standstill(const teller_t *teller, findings_t *findings);

/* words.c */

/* The least-progressed of some ranks, for the caller to free. `reason` may be NULL. */
ranks_t story_least(const teller_t *teller, const ranks_t *among, const char **reason);

const char *story_context_name(const teller_t *teller, uint64_t context);

/* The call that says most of a rank: the one that created what it waits for. */
call_site_t story_site(const web_t *web, uint32_t rank);

/* "rank 1 waits in MPI_Recv (from rank 0, tag 7, on MPI_COMM_WORLD)" */
const char *story_of_rank(const teller_t *teller, uint32_t rank);

/* Ranks that do one thing at one place. */
typedef struct group {
    related_t related;
    role_t role;
    bool named;     /* in a finding */
    ranks_t awaits; /* the ranks that they wait for directly */
} group_t;

typedef struct groups {
    group_t *items;
    size_t count;
} groups_t;

/* Of all ranks if `marks` is NULL. Those in `named` come first, and apart if they are few. */
groups_t story_groups(const teller_t *teller, const bool *marks, const ranks_t *named);
void groups_free(groups_t *groups);

/* Adds a finding on `named`, with the calls of all who wait for `causes` as its related ones. The
 * message gets the number of those who are not named. */
finding_t *story_add(const teller_t *teller, findings_t *findings, finding_t finding,
                     const ranks_t *named, const ranks_t *causes);
void story_relate(finding_t *finding, size_t index, uint32_t rank, call_site_t site,
                  awaited_t awaited);

#endif
