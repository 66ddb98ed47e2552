/* Remembers the senders that probes have chosen: a receive that names one is still a wildcard. */
#include "match_inbox.h"

enum {
    PROBES_KEPT = 16,
    POLLS_PER_SERVICE = 16,
};

typedef struct probed {
    uint64_t comm; /* 0 in a free place */
    int sender;
} probed_t;

static probed_t probes[PROBES_KEPT]; /* that chose a sender for a later receive */
static unsigned probe_turn;

bool probes_claim(uint64_t comm, int sender)
{
    for (probed_t *probe = probes; probe_turn > 0 && probe < probes + PROBES_KEPT; probe++) {
        if (probe->comm == comm && probe->sender == sender) {
            probe->comm = 0;
            return true;
        }
    }
    return false;
}

void probes_serve_poll(void)
{
    static STRATA_THREAD_LOCAL unsigned polls;
    if (++polls % POLLS_PER_SERVICE == 0 && match_enter()) {
        match_serve();
        match_leave();
    }
}

int probes_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_description_t *description = check.operations->describe(call);
    const strata_argument_t *flag = strata_call_argument(call, STRATA_ROLE_FLAG);
    if (flag != NULL)
        probes_serve_poll();
    int error = strata_call_proceed(call, next);
    const int *found = flag != NULL ? STRATA_ARGUMENT_AS(const int *, *flag) : NULL;
    const strata_comm_t *comm = description->communicator;
    if (error != MPI_SUCCESS || (flag != NULL && (found == NULL || !*found)) ||
        description->receive.peer == MPI_PROC_NULL || !inbox_follows(comm) || !match_enter())
        return error;
    inbox_count_probed(call->function->places[STRATA_ROLE_MESSAGE] != 0);
    if (call->status != NULL && (flag != NULL || description->receive.peer == MPI_ANY_SOURCE)) {
        probed_t probe = {comm->identity, strata_comm_world_rank(comm, call->status->MPI_SOURCE)};
        probes_claim(probe.comm, probe.sender);
        probes[probe_turn++ % PROBES_KEPT] = probe;
    }
    match_leave_quietly();
    return error;
}
