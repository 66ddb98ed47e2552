/* Usage: exchanges SEED. A random program of messages and collectives that finishes if small sends
 * are buffered. Rank 0 prints whether it would also finish if they were not, which it finds out by
 * playing all ranks' scripts. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_RANKS = 64,
    EVENTS = 300,
    MOST_STEPS = 2 * EVENTS,
};

typedef enum action {
    SEND,
    START_SEND,
    RECEIVE,
    START_RECEIVE,
    WAIT,
    BARRIER
} action_t;

typedef struct step {
    action_t action;
    int event; /* which is the tag of a message */
    int peer;
} step_t;

static step_t scripts[MOST_RANKS][MOST_STEPS];
static int lengths[MOST_RANKS], ranks;

static int below(int limit)
{
    return (int)(random() % limit);
}

static void add_side(int rank, int peer, int event, action_t blocking)
{
    bool blocks = below(2);
    scripts[rank][lengths[rank]++] = (step_t){blocks ? blocking : blocking + 1, event, peer};
    if (!blocks)
        scripts[rank][lengths[rank]++] = (step_t){WAIT, event, peer};
}

/* Events in one order for all ranks are safe. */
static void write_scripts(void)
{
    for (int event = 0; event < EVENTS; event++) {
        int from = below(ranks), to = (from + 1 + below(ranks - 1)) % ranks;
        if (below(20) > 0) {
            add_side(from, to, event, SEND);
            add_side(to, from, event, RECEIVE);
            continue;
        }
        for (int rank = 0; rank < ranks; rank++)
            scripts[rank][lengths[rank]++] = (step_t){BARRIER, event, rank};
    }
}

/* To start earlier or to wait later stays safe. To send earlier and block there may not. */
static void shuffle(action_t action, int direction, int times)
{
    while (times > 0) {
        int rank = below(ranks), at = below(lengths[rank]);
        if (scripts[rank][at].action != action)
            continue;
        times--;
        for (int left = 1 + below(4); left > 0; left--, at += direction) {
            if (at + direction < 0 || at + direction >= lengths[rank])
                break;
            step_t moved = scripts[rank][at];
            scripts[rank][at] = scripts[rank][at + direction];
            scripts[rank][at + direction] = moved;
        }
    }
}

static bool finishes_unbuffered(void)
{
    static int started[EVENTS], next[MOST_RANKS], announced[MOST_RANKS];
    int finished = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < ranks; rank++) {
            if (next[rank] == lengths[rank])
                continue;
            step_t step = scripts[rank][next[rank]];
            if (announced[rank] == next[rank]) {
                announced[rank]++;
                started[step.event] += step.action != WAIT;
                moved = true;
            }
            if (step.action == START_SEND || step.action == START_RECEIVE ||
                started[step.event] == (step.action == BARRIER ? ranks : 2)) {
                finished += ++next[rank] == lengths[rank];
                moved = true;
            }
        }
    }
    return finished == ranks;
}

static void perform(step_t step)
{
    static MPI_Request requests[EVENTS];
    static int data[EVENTS];
    int *item = &data[step.event], tag = step.event;
    if (step.action == SEND)
        MPI_Send(item, 1, MPI_INT, step.peer, tag, MPI_COMM_WORLD);
    else if (step.action == START_SEND)
        MPI_Isend(item, 1, MPI_INT, step.peer, tag, MPI_COMM_WORLD, &requests[tag]);
    else if (step.action == RECEIVE)
        MPI_Recv(item, 1, MPI_INT, step.peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (step.action == START_RECEIVE)
        MPI_Irecv(item, 1, MPI_INT, step.peer, tag, MPI_COMM_WORLD, &requests[tag]);
    else if (step.action == WAIT)
        MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
    else
        MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 2 || ranks < 2 || ranks > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    srandom((unsigned)strtoul(argv[1], NULL, 10));
    write_scripts();
    shuffle(START_SEND, -1, EVENTS / 4);
    shuffle(START_RECEIVE, -1, EVENTS / 4);
    shuffle(WAIT, 1, EVENTS / 2);
    shuffle(SEND, -1, 2);
    for (int i = 0; i < lengths[rank]; i++)
        perform(scripts[rank][i]);
    if (rank == 0)
        puts(finishes_unbuffered() ? "safe" : "unsafe");
    return MPI_Finalize();
}
