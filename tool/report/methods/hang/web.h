/* The wait-for graph of a scene. The gate with the number R is the rank R. */
#ifndef TOOL_REPORT_METHODS_HANG_WEB_H
#define TOOL_REPORT_METHODS_HANG_WEB_H

#include "tool/report/methods/hang/gates.h"
#include "tool/report/methods/hang/ledger.h"

/* When a rank counts as unable to move by itself. */
typedef enum rigour {
    RIGOUR_PROOF,
    RIGOUR_UNSAMPLED, /* as for a proof, were its stacks to bear the picture out */
    RIGOUR_GUESS,     /* also if it polls, or has other threads */
} rigour_t;

typedef enum role {
    ROLE_MISSING, /* it has left no word */
    ROLE_SILENT,  /* it has stopped saving */
    ROLE_MOVING,
    ROLE_COMPUTING, /* it is outside MPI */
    ROLE_WAITING,   /* for other ranks */
    ROLE_INSIDE,    /* MPI, and needs nothing that is known */
    ROLE_STARTING,
    ROLE_DONE, /* it is in MPI_Finalize, or past it */
    ROLES,
} role_t;

/* One collective, which some rank waits in. */
typedef struct meeting {
    uint32_t gate;
    uint64_t context, number;
    call_site_t site; /* of the first that waits */
    bool one_site;    /* all wait at that one */
    ranks_t waiting;
    ranks_t absent;
    uint64_t absent_size;

    /* If the members disagree on this or an earlier one: the fewest that made one call. */
    ranks_t odd;
    call_site_t odd_site, usual_site;
    int64_t odd_root, usual_root;
} meeting_t;

typedef struct part {
    role_t role;
    const actor_t *actor; /* or NULL */
    const stand_t *stand; /* the thread that says most, or NULL */
    const need_t *need;   /* and its need, or NULL */
} part_t;

typedef struct web {
    const scene_t *scene;
    const ledger_t *ledger;
    rigour_t rigour;
    uint32_t size;
    gates_t gates;
    part_t *parts;        /* for each rank */
    uint32_t *need_gates; /* for each need: what it waits for if it is not met, or GATE_NONE */
    map_t meetings;       /* of meeting_t */
    map_t wildcards;      /* of gates */
} web_t;

web_t web_weave(const scene_t *scene, const ledger_t *ledger, uint32_t size, const ranks_t *silent,
                rigour_t rigour);
void web_free(web_t *web);

/* The ranks with this role. The caller frees them. */
ranks_t web_ranks(const web_t *web, role_t role);

/* The ranks of a knot; or those that are done, with those that wait for them directly. */
typedef struct knot {
    ranks_t ranks;
    ranks_t done;
    const meeting_t *meeting; /* the one that says most, or NULL */
} knot_t;

/* Of knot_t. The caller frees the map and the ranks in it. */
map_t web_knots(const web_t *web);

/* Whether some rank that waits can never move. */
bool web_has_knot(const web_t *web);

/* meeting.c. The first joins a rank to the meeting of its need, which it makes if need be. */
meeting_t *meeting_join(web_t *web, uint32_t rank, const need_t *need);
const meeting_t *meeting_find(const web_t *web, const need_t *need);
void meeting_free(meeting_t *meeting);

/* The gate that opens if any rank that may send to `rank` on the context can move. */
uint32_t wildcard_gate(web_t *web, uint32_t rank, uint64_t context);

#endif
