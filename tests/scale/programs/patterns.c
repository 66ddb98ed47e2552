/* Correct patterns whose counts and sizes change with the number of ranks in awkward ways.
 * Each argument names a fault, which lies dormant up to 16 ranks. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum {
    ROOM = 1 << 16,
    ITEMS = 4096,
    STEPS = 3,
};

static int rank, size;
static int out[ROOM], in[ROOM];
static char **faults;
static volatile unsigned sink;

static unsigned draw(void)
{
    static unsigned long long state;
    state = (state + (unsigned)rank * 977ULL + (unsigned)size) * 6364136223846793005ULL + 1;
    return (unsigned)(state >> 40);
}

/* It must not be instrumented, or its own branches would give the fault away. */
#ifdef __clang__
__attribute__((noinline, no_sanitize("coverage")))
#else
__attribute__((noipa, no_sanitize_coverage))
#endif
static int
unless(const char *fault, int right, int wrong)
{
    for (char **name = faults; *name != NULL && size > 16; name++)
        if (strcmp(*name, fault) == 0)
            return wrong;
    return right;
}

static __attribute__((noinline)) void shift(int count, int tag)
{
    MPI_Sendrecv(out, count, MPI_INT, (rank + 1) % size, tag, in, ROOM, MPI_INT, /* shifts */
                 (rank + size - 1) % size, tag, WORLD, IGNORE);
    sink++;
}

static void rings(void)
{
    for (int step = 1; step < size; step++)
        shift(8, 0);
    shift(unless("jump", 64, rank >= 18 ? 256 : 64), 1); /* jumps */
    for (int step = 0; step < unless("loop", size, size * size / 8); step++)
        MPI_Bcast(out, 1, MPI_INT, step % size, WORLD); /* loops */
    shift(rank + 1, 2);
    shift(1 + (int)(draw() % 500), 3);
    shift(unless("wrap", 12 * size, (unsigned char)(12 * size)), 4); /* wraps */
}

static void trees(void)
{
    for (int mask = 1; mask < size; mask *= 2) {
        if (rank & mask) {
            MPI_Send(out, size - rank < mask ? size - rank : mask, MPI_INT, rank - mask, 5, WORLD);
            break;
        }
        if (rank + mask < size)
            MPI_Recv(in, mask, MPI_INT, rank + mask, 5, WORLD, IGNORE);
    }
    if (rank > 0)
        MPI_Recv(in, 4, MPI_INT, (rank - 1) / 2, 6, WORLD, IGNORE);
    for (int child = 2 * rank + 1; child <= 2 * rank + 2 && child < size; child++)
        MPI_Send(out, 4, MPI_INT, child, 6, WORLD);
    if (unless("vanish", 1, 0))
        MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 0, WORLD); /* vanishes */
}

static void butterflies(void)
{
    for (int mask = 1; mask < size; mask *= 2)
        MPI_Sendrecv(out, 1, MPI_INT, (rank + mask) % size, 7, in, 1, MPI_INT,
                     (rank + size - mask) % size, 7, WORLD, IGNORE);
    for (int mask = 1; mask < size; mask *= 2)
        if ((rank ^ mask) < size)
            MPI_Sendrecv(out, mask, MPI_INT, rank ^ mask, 8, in, mask, MPI_INT, rank ^ mask, 8,
                         WORLD, IGNORE);
    int power = 1;
    while (2 * power <= size)
        power *= 2;
    if (rank >= power)
        MPI_Send(out, 9, MPI_INT, rank - power, 9, WORLD);
    else if (rank + power < size)
        MPI_Recv(in, 9, MPI_INT, rank + power, 9, WORLD, IGNORE);
    for (int mask = 1; mask < power && rank < power; mask *= 2)
        MPI_Sendrecv(out, 9, MPI_INT, rank ^ mask, 10, in, 9, MPI_INT, rank ^ mask, 10, WORLD,
                     IGNORE);
}

static void shares(void)
{
    int counts[1024], starts[1024], start = 0;
    for (int i = 0; i < size; i++) {
        counts[i] = ITEMS / size;
        if (i < ITEMS % size)
            counts[i]++;
        starts[i] = start;
        start += counts[i];
    }
    MPI_Scatterv(out, counts, starts, MPI_INT, in, counts[rank], MPI_INT, 0, WORLD);
    int mine = rank == size - 1 ? 256 - 256 / size * rank : 256 / size;
    shift(mine, 11);
    for (int i = 0; i < unless("work", 5 * size, 5 * size * size); i++) /* works */
        sink += (unsigned)in[i % ITEMS];
    if (ITEMS % size == 0)
        MPI_Gather(out, counts[rank], MPI_INT, in, counts[rank], MPI_INT, 0, WORLD);
    else
        MPI_Gatherv(out, counts[rank], MPI_INT, in, counts, starts, MPI_INT, 0, WORLD);
    MPI_Alltoall(out, ITEMS / size / size + 1, MPI_INT, in, ITEMS / size / size + 1, MPI_INT,
                 WORLD);
    if (unless("appear", 0, rank >= 20))
        MPI_Sendrecv(out, 1, MPI_INT, rank, 12, in, 1, MPI_INT, rank, 12, WORLD, IGNORE); /* new */
}

#define FACE(axis)                                                                                 \
    do {                                                                                           \
        int below, above;                                                                          \
        MPI_Cart_shift(grid, axis, 1, &below, &above);                                             \
        if (above != MPI_PROC_NULL)                                                                \
            MPI_Send(out, face[axis], MPI_INT, above, 13, grid);                                   \
        if (below != MPI_PROC_NULL)                                                                \
            MPI_Recv(in, face[axis], MPI_INT, below, 13, grid, IGNORE);                            \
        if (below != MPI_PROC_NULL && above != MPI_PROC_NULL)                                      \
            MPI_Send(out, 1, MPI_INT, below, 14, grid);                                            \
        if (place[axis] + 2 < extents[axis])                                                       \
            MPI_Recv(in, 1, MPI_INT, above, 14, grid, IGNORE);                                     \
    } while (0)

static void grids(MPI_Comm grid)
{
    int extents[3], periods[3], place[3], count = 0;
    MPI_Request requests[12];
    MPI_Cart_get(grid, 3, extents, periods, place);
    int x = 24 / extents[0], y = 24 / extents[1], z = 24 / extents[2];
    const int face[] = {y * z, x * z, x * y};
    FACE(0);
    FACE(1);
    FACE(2);
    for (int side = 0; side < 6; side++) {
        int peers[2];
        MPI_Cart_shift(grid, side / 2, 1, &peers[0], &peers[1]);
        if (peers[side % 2] == MPI_PROC_NULL)
            continue;
        MPI_Irecv(&in[side * 1024L], 1024, MPI_INT, peers[side % 2], 15, grid, &requests[count++]);
        MPI_Isend(out, face[side / 2], MPI_INT, peers[side % 2], 15, grid, &requests[count++]);
    }
    MPI_Status statuses[12];
    MPI_Waitall(count, requests, statuses);
}

static void polls(void)
{
    MPI_Request request;
    int done;
    MPI_Irecv(in, 1, MPI_INT, (rank + size - 1) % size, 16, WORLD, &request);
    MPI_Send(out, 1, MPI_INT, (rank + 1) % size, 16, WORLD);
    MPI_Test(&request, &done, IGNORE);
    if (!done)
        MPI_Wait(&request, IGNORE);
    MPI_Ibarrier(WORLD, &request);
    for (done = 0; !done; MPI_Test(&request, &done, IGNORE))
        sink++;
}

/* Tasks go to whoever asks first. */
static void farm(void)
{
    int task = 1;
    MPI_Status status;
    for (int left = 20 + size - 1; rank == 0 && left > 0; left--) {
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 17, WORLD, &status);
        task = left >= size;
        MPI_Send(&task, 1, MPI_INT, status.MPI_SOURCE, 18, WORLD);
    }
    while (rank > 0 && task) {
        MPI_Send(out, 1, MPI_INT, 0, 17, WORLD);
        MPI_Recv(&task, 1, MPI_INT, 0, 18, WORLD, IGNORE);
    }
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    int extents[3] = {0};
    MPI_Comm grid;
    MPI_Init(&argc, &argv);
    faults = argv + 1;
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Dims_create(size, 3, extents);
    MPI_Cart_create(WORLD, 3, extents, (int[3]){0}, 0, &grid);
    for (int step = 0; step < STEPS; step++) {
        rings();
        trees();
        butterflies();
        shares();
        grids(grid);
        polls();
        farm();
    }
    MPI_Finalize();
    return 0;
}
