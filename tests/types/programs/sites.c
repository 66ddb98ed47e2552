/* Heap blocks whose types `strata cc` makes exact, as C and as C++. cases.h has the rules. */
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include "cases.h"

#include <stddef.h>
#include <string.h>

#ifndef REAL
#define REAL float
#endif

#define NEW(type, count) ((type *)malloc((count) * sizeof(type)))

typedef struct {
    int id;
    double position[3];
} particle_t;

struct packet {
    long length;
    float values[];
};

static volatile size_t six = 6;

/* From here no pointer shows a type. */
static void *volatile blocks[8];

static inline __attribute__((always_inline)) void *inlined(size_t size)
{
    void *block = malloc(size);
    if (block == NULL)
        abort();
    return block;
}

static NOINLINE void *checked(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (block == NULL)
        abort();
    return block;
}

static NOINLINE void *zeroed(size_t size)
{
    return memset(checked(size, 1), 0, size);
}

static NOINLINE void allocate(void)
{
    REAL *aligned = NULL;
    blocks[0] = (REAL *)malloc(six * sizeof(REAL));
    blocks[1] = NEW(particle_t, six + 1);
    blocks[2] = (struct packet *)malloc(sizeof(struct packet) + six * sizeof(float));
    blocks[3] = (particle_t *)malloc(sizeof(particle_t) + 16 * six);
    blocks[4] = (int *)inlined(six * sizeof(int));
    blocks[5] = malloc(six * sizeof(float));
    if (posix_memalign((void **)&aligned, 64, six * sizeof(*aligned)) == 0)
        blocks[6] = aligned;
    blocks[7] = (short *)checked(six, sizeof(short));
}

static NOINLINE void exact(void)
{
    MPI_Datatype particle =
        two_fields(0, 1, MPI_INT, offsetof(particle_t, position), 3, MPI_DOUBLE);
    SEND(blocks[0], 6, MPI_DOUBLE);
    SEND(blocks[1], 7, particle);
    SEND((char *)blocks[2] + sizeof(long), 6, MPI_FLOAT);
    SEND((particle_t *)blocks[3] + 1, 24, MPI_FLOAT);
    SEND(blocks[4], 6, MPI_INT);
    SEND(blocks[7], 6, MPI_SHORT);
    SEND(blocks[0], 6, MPI_LONG);                       /* MISMATCH */
    SEND((particle_t *)blocks[1] + 3, 2, MPI_INT);      /* MISMATCH */
    SEND((char *)blocks[2] + sizeof(long), 6, MPI_INT); /* MISMATCH */
    SEND(blocks[3], 1, MPI_FLOAT);                      /* MISMATCH */
    SEND(blocks[4], 6, MPI_FLOAT);                      /* MISMATCH */
    SEND(blocks[5], 6, MPI_INT);                        /* mismatch */
    SEND(blocks[6], 6, MPI_FLOAT);                      /* MISMATCH */
    SEND(blocks[7], 3, MPI_INT);                        /* MISMATCH */
    blocks[7] = (float *)zeroed(six * sizeof(float));
    SEND(blocks[7], 6, MPI_INT); /* MISMATCH */
}

/* An optimiser makes one call of these two. */
static NOINLINE void *either(int whole)
{
    if (whole)
        blocks[0] = (int *)malloc(six * sizeof(int));
    else
        blocks[0] = (float *)malloc(six * sizeof(float));
    return blocks[0];
}

/* With two on a line, neither has a type. */
#define PAIR() (blocks[0] = NEW(int, six), blocks[1] = NEW(float, six))

static NOINLINE void misleading(void)
{
    SEND(either(1), 6, MPI_INT);
    SEND(either(0), 6, MPI_FLOAT);
    PAIR();
    SEND(blocks[0], 6, MPI_INT);
    SEND(blocks[1], 6, MPI_FLOAT);
    double *pool = NEW(double, 100);
    int *carved = (int *)(pool + 10);
    SEND(carved, 10, MPI_INT);
    free(pool);
}

static NOINLINE void *carve(size_t count)
{
    static double *pool;
    if (pool == NULL)
        pool = NEW(double, 1000);
    pool += count;
    return pool - count;
}

static NOINLINE void send_whole(void *block)
{
    SEND(block, 4, MPI_INT); /* mismatch, if optimised */
}

/* An optimiser drops the two pointers, which alone show what the pool holds. */
static NOINLINE void own_allocator(void)
{
    int *first = (int *)carve(2);
    send_whole(first);
    int *second = (int *)carve(2);
    send_whole(second);
    KEEP(0);
}

#ifdef __cplusplus
#include <complex>
#include <vector>

struct Counted {
    ~Counted()
    {
        KEEP(this);
    }
    std::complex<float> wave;
    int pair[2];
    float weight;
};

struct Initialised {
    int whole = 0;
    double real = 0;
};

static NOINLINE void classes()
{
    blocks[0] = new Initialised[six];
    SEND(blocks[0], 2, MPI_INT); /* MISMATCH in C++ */
    blocks[0] = new double[six];
    blocks[1] = new Counted[six];
    SEND(blocks[0], 6, MPI_DOUBLE);
    SEND(((Counted *)blocks[1])[2].pair, 2, MPI_INT);
    SEND(((Counted *)blocks[1])[2].pair, 3, MPI_INT); /* MISMATCH in C++ */
    SEND(blocks[0], 6, MPI_FLOAT);                    /* MISMATCH in C++ */
}
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 20; round++)
        allocate();
    exact();
    misleading();
    own_allocator();
#ifdef __cplusplus
    classes();
#endif
    MPI_Finalize();
    return 0;
}
