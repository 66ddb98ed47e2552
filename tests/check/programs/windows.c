/* Mistakes in one-sided communication, each beside legal calls that look like them. For 3 ranks. */
#include "mistakes.h"

#define PUT(from, count, target, at) MPI_Put(from, count, MPI_INT, target, at, count, MPI_INT, win)
#define GET(into, count, target, at) MPI_Get(into, count, MPI_INT, target, at, count, MPI_INT, win)
#define ADD(from, op, at) MPI_Accumulate(from, 1, MPI_INT, 0, at, 1, MPI_INT, op, win)

static int rank, next, a[16], b[16], *memory;
static MPI_Win win;

static void epochs(void)
{
    BAD(PUT(a, 1, next, 0));          /* error: epoch */
    BAD(MPI_Win_unlock(next, win));   /* error: epoch */
    BAD(MPI_Win_flush(next, win));    /* error: epoch */
    BAD(MPI_Win_complete(win));       /* error: epoch */
    BAD(MPI_Win_wait(win));           /* error: epoch */
    BAD(MPI_Win_lock(77, 0, 0, win)); /* error: constant */
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
    BAD(PUT(a, 1, rank, 0));                          /* error: epoch */
    BAD(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win)); /* error: epoch */
    BAD(MPI_Win_fence(0, win));                       /* error: epoch */
    BAD(MPI_Win_free(&win));                          /* error: epoch */
    PUT(a, 1, MPI_PROC_NULL, 0);
    MPI_Win_unlock(next, win);
    BAD(MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, win));
    BAD(MPI_Win_flush_all(win));
    BAD(MPI_Win_unlock(MPI_PROC_NULL, win));
    MPI_Barrier(WORLD);

    MPI_Win_fence(0, win);
    PUT(a, 1, next, 0);
    BAD(MPI_Win_lock_all(0, win)); /* error: epoch */
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    BAD(GET(a, 1, next, 0)); /* error: epoch */
}

/* Rank r's window has 8 + r integers. */
static void bounds(void)
{
    MPI_Win_fence(0, win);
    PUT(a, 2, next, 6 + next);
    BAD(PUT(a, 2, next, 7 + next));                          /* error: window-bounds */
    BAD(GET(b, 1, next, -1));                                /* error: window-bounds */
    BAD(PUT(a, 1, 3, 0));                                    /* error: rank */
    BAD(MPI_Put(a, 1, MPI_FLOAT, next, 0, 1, MPI_INT, win)); /* error: target-signature */
    BAD(MPI_Get(b, 1, MPI_INT, next, 1, 2, MPI_INT, win));   /* error: target-length */
    BAD(ADD(a, MPI_NO_OP, 3));                               /* error: operator */
    MPI_Put(a, 1, MPI_2INT, next, 4, 2, MPI_INT, win);
    MPI_Win_fence(0, win);
}

static void buffers(void)
{
    PUT(a, 2, next, 0); /* error: changed */
    a[1]++;
    MPI_Win_fence(0, win);
    b[0] = 5;
    MPI_Win_fence(0, win);
    GET(b, 2, next, 2);
    GET(b + 1, 2, next, 2); /* error: overlap */
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
    MPI_Rput(a, 1, MPI_INT, next, 0, 1, MPI_INT, win, &request);
    MPI_Win_flush(next, win);
    a[0]++;
    MPI_Wait(&request, IGNORE);
    GET(b, 1, next, 1);
    MPI_Win_flush_local(next, win);
    PUT(b, 1, next, 1);
    MPI_Win_flush_local(next, win);
    GET(b, 1, next, 1); /* error: window-conflict */
    MPI_Win_unlock(next, win);
    MPI_Barrier(WORLD);
}

static void fenced_conflicts(void)
{
    MPI_Win_fence(0, win);
    if (rank == 1)
        PUT(a, 2, 0, 0); /* the first put */
    if (rank == 2)
        PUT(a, 2, 0, 1); /* error: window-conflict */
    PUT(a, 1, 0, 3 + rank);
    ADD(a, MPI_SUM, 6);
    GET(b, 1, 0, 7);
    MPI_Win_fence(0, win);
    if (rank == 0)
        PUT(a, 7, 0, 0);
    ADD(a, rank == 1 ? MPI_SUM : MPI_MAX, 7); /* warning: mixed-accumulates */
    MPI_Win_fence(0, win);
    if (rank == 0)
        GET(memory, 2, 1, 0);
    PUT(memory + 4, 1, next, 3);
    if (rank == 2)
        GET(b, 1, 0, 1); /* error: window-conflict */
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void other_conflicts(void)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    (rank == 0 ? MPI_Group_excl : MPI_Group_incl)(world, 1, (int[]){0}, &group);
    for (int round = 0; round < 2 && rank == 0; round++) {
        MPI_Win_post(group, 0, win);
        MPI_Win_wait(win);
    }
    if (rank != 0) {
        MPI_Win_start(group, 0, win);
        BAD(PUT(a, 1, 1, 0)); /* error: epoch */
        PUT(a, 1, 0, rank);
        MPI_Win_complete(win);
        MPI_Win_start(group, 0, win);
        PUT(a, 1, 0, 1); /* error: window-conflict */
        MPI_Win_complete(win);
    }
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    MPI_Barrier(WORLD);

    MPI_Win_lock_all(0, win);
    for (int turn = 0; turn < 3; turn++) {
        if (turn == rank)
            PUT(a, 1, 0, 0);
        MPI_Win_flush(0, win);
        MPI_Barrier(WORLD);
    }
    PUT(a, 1, 0, 0); /* error: window-conflict */
    MPI_Barrier(WORLD);
    MPI_Win_unlock_all(win);
}

static void dynamic(void)
{
    MPI_Aint address;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    MPI_Win_attach(win, b, 4 * sizeof(int));
    BAD(MPI_Win_attach(win, b + 3, 8)); /* error: attach */
    BAD(MPI_Win_detach(win, a));        /* error: attach */
    MPI_Get_address(b, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 0, WORLD);
    MPI_Win_fence(0, win);
    PUT(a, 1, 0, address + rank * (MPI_Aint)sizeof(int));
    BAD(PUT(a, 1, 0, 0)); /* error: window-bounds */
    if (rank == 1)
        BAD(PUT(a, 2, 0, address + 12)); /* error: window-bounds */
    MPI_Win_fence(0, win);
    MPI_Win_detach(win, b);
    MPI_Win_free(&win);
}

static void expose_local(void)
{
    int local[64];
    MPI_Win_create(local, 64, 1, MPI_INFO_NULL, WORLD, &win); /* warning: window-memory */
}

static void lifetimes(void)
{
    int kept[4], *block = malloc(64);
    expose_local();
    MPI_Win_free(&win);
    MPI_Win_create(kept, sizeof(kept), 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_free(&win);
    MPI_Win_create(block, 64, 1, MPI_INFO_NULL, WORLD, &win); /* warning: window-memory */
    free(block);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 3;
    MPI_Aint size = (8 + rank) * (MPI_Aint)sizeof(int);
    MPI_Win_allocate(size, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    epochs();
    bounds();
    buffers();
    fenced_conflicts();
    other_conflicts();
    MPI_Win_free(&win);
    dynamic();
    lifetimes();
    MPI_Finalize();
    return 0;
}
