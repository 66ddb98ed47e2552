/* A memory pool with annotations. cases.h has the rules. */
#include "cases.h"

#include <strata/annotate.h>
#include <sys/mman.h>

struct pair {
    int index;
    double value;
};

static NOINLINE void carve(char *pool)
{
    int *whole = (int *)pool;
    struct pair *pairs = (struct pair *)(pool + 64);
    STRATA_ANNOTATE(whole, 4);
    STRATA_ANNOTATE(pairs, 2);
    STRATA_ANNOTATE_BYTES(pool + 128, 8);
    SEND(whole, 4, MPI_INT);
    SEND(&pairs[1].value, 1, MPI_DOUBLE);
    SEND(pool + 128, 2, MPI_FLOAT);
    SEND(pool + 256, 2, MPI_FLOAT);
    SEND(whole, 5, MPI_INT);        /* OVERRUN */
    SEND(whole, 4, MPI_FLOAT);      /* MISMATCH */
    SEND(pairs + 1, 2, MPI_INT);    /* MISMATCH */
    SEND(pool + 128, 3, MPI_FLOAT); /* OVERRUN */

    STRATA_FORGET(pairs, 1);
    SEND(pool + 64, 12, MPI_FLOAT);
    STRATA_ANNOTATE((float *)pool, 8);
    SEND(pool, 8, MPI_FLOAT);
}

int main(int argc, char **argv)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    MPI_Init(&argc, &argv);
    char *pool = (char *)malloc(512);
    carve(pool);
    free(pool);
    pool = (char *)malloc(512);
    SEND(pool, 64, MPI_DOUBLE);
    free(pool);

    pool = (char *)mmap(NULL, 4096, PROT_READ, flags, -1, 0);
    carve(pool);
    munmap(pool, 4096);
    SEND(mmap(pool, 4096, PROT_READ, flags, -1, 0), 64, MPI_DOUBLE);
    MPI_Finalize();
    return 0;
}
