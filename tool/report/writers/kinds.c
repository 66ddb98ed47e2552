/* The words for each kind of finding. */
#include "tool/report/writers/kinds.h"

#include <string.h>

#define KEEP_BUFFER                                                                                \
    "leave the buffer alone until the operation is complete, or give each operation its own"

static const kind_t kinds[] = {
    {"hang", "The job stands still, and its ranks wait for a few.",
     "find out why the code there does not end; if it is only slow, raise hang.after"},
    {"deadlock", "Ranks wait for each other, and none of them can move.",
     "give each of these calls a partner that is reached, with the same tag and communicator; "
     "all ranks must call collectives in one order"},
    {"stall", "The job stood still for a while, and then moved on.",
     "if this pause is expected, raise hang.after"},
    {"crash", "A rank failed, which ended the job.",
     "look at the code there, and at what the rank printed last"},
    {"anomaly", "A rank took longer than its peers, or than in a good run.",
     "look at the code that runs from this call to the next, and at this rank's share of the work"},
    {"corruption", "A message arrived with other data than was sent.", KEEP_BUFFER},
    {"broken-flow", "Some bytes of a message were lost, altered or misplaced on their way.",
     KEEP_BUFFER},
    {"wrong-result", "An MPI call gave a wrong result or status.", KEEP_BUFFER},
    {"type-mismatch", "A datatype does not fit its buffer, or the datatype on the other side.",
     "make the datatype and the count describe what the buffer holds, alike on both sides"},
    {"buffer-overrun", "An MPI call reaches beyond its buffer.",
     "lower the count or the displacement, or make the buffer larger"},
    {"buffer-race", "A buffer is used while an operation on it is pending.", KEEP_BUFFER},
    {"collective-mismatch", "The ranks of a communicator disagree on a collective call.",
     "have all ranks of the communicator make this call in one order, with the same root, "
     "operator and amount of data"},
    {"invalid-argument", "An MPI call breaks a rule of the standard.",
     "correct this call: what one MPI library lets pass, the next may not"},
    {"leak", "Something that MPI made is never freed or completed.",
     "free what this call makes before MPI_Finalize"},
    {"scaling", "The program does not do what its smaller runs predict.",
     "look here for a size, an index or a condition that depends on the number of ranks, and for "
     "an integer that overflows"},
    {"incomplete", "Data is missing, or calls went unseen.",
     "mend this and run again, as other findings may be lacking"},
};

static const struct {
    const char *kind, *fact, *value, *remedy;
} particulars[] = {
    {"deadlock", "rule", "needs-buffering",
     "post the receive before the send, or use MPI_Sendrecv or MPI_Isend"},
    {"deadlock", "rule", "needs-loose-collective",
     "order these calls so that they also work if the collective waits for all ranks"},
    {"type-mismatch", "rule", "truncation", "make the receive as long as the longest message"},
    {"buffer-race", "rule", "window-conflict",
     "synchronise between the two accesses, or make both of them atomic"},
    {"buffer-race", "rule", "mixed-accumulates", "use one operator and type within an epoch"},
    {"invalid-argument", "rule", "uncommitted", "call MPI_Type_commit before this call"},
    {"invalid-argument", "rule", "thread-level", "ask MPI_Init_thread for a higher level"},
    {"invalid-argument", "rule", "single-with-threads",
     "ask MPI_Init_thread for MPI_THREAD_FUNNELED or more"},
    {"invalid-argument", "rule", "ready-send", "use MPI_Send, unless the receive is surely posted"},
    {"leak", "rule", "finalize", "call MPI_Finalize on every way out of the program"},
    {"leak", "rule", "request", "complete this request with MPI_Wait, and free a persistent one"},
    {"leak", "rule", "freed-receive", "complete the receive with MPI_Wait, and do not free it"},
    {"leak", "rule", "never-received", "receive this message, or do not send it"},
    {"anomaly", "cause", "slept",
     "look for a sleep, a lock or a wait between this call and the next"},
    {"anomaly", "cause", "files",
     "look at the file access after this call, and at the file system"},
    {"anomaly", "cause", "blocked", "look at this rank's node and network, where the call slept"},
    {"anomaly", "cause", "thread",
     "look for a thread of this rank that is busy when it should not be"},
    {"anomaly", "cause", "core",
     "look for other processes on this rank's node, and at how the ranks are bound to cores"},
    {"anomaly", "cause", "stalled", "look at what this rank did after this call: it stopped first"},
    {"anomaly", "cause", "detour", "look for the condition that made this rank take another path"},
};

kind_t kind_named(const char *name)
{
    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return kinds[i];
    return (kind_t){name, "A module has reported a fault of its own kind.",
                    "see the documentation of the module that reports this kind"};
}

const char *kind_remedy(const finding_t *finding)
{
    for (size_t i = 0; i < sizeof(particulars) / sizeof(*particulars); i++) {
        const fact_t *fact = finding_fact(finding, particulars[i].fact);
        if (strcmp(particulars[i].kind, finding->kind) == 0 && fact != NULL && fact->text != NULL &&
            strcmp(particulars[i].value, fact->text) == 0)
            return particulars[i].remedy;
    }
    return kind_named(finding->kind).remedy;
}
