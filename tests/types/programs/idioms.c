/* What real codes do with their memory, and the slips that they make. cases.h has the rules. */
#include "cases.h"

#include <omp.h>
#include <stddef.h>

static volatile int four = 4;

static NOINLINE void matrix_in_one_block(long n)
{
    double **rows = malloc(n * sizeof(double *) + n * n * sizeof(double));
    for (int i = 0; i < n; i++)
        rows[i] = (double *)(rows + n) + i * n;
    SEND(rows[0], n * n, MPI_DOUBLE);
    SEND(&rows[2][1], 2, MPI_DOUBLE);
    SEND(rows[1], n * n, MPI_DOUBLE); /* OVERRUN */
    free(rows);
}

static NOINLINE void halos(int n)
{
    double *storage = calloc(n + 2, sizeof(double)), *field = storage + 1;
    SEND(&field[-1], n + 2, MPI_DOUBLE);
    SEND(&field[n + 1], 0, MPI_DOUBLE);
    MPI_Send(&field[n + 1], n, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_SELF);
    SEND(&field[n], 2, MPI_DOUBLE); /* OVERRUN */
    free(storage);
    int *bare = calloc(n, sizeof(int));
    SEND(&bare[-1], n, MPI_INT); /* OVERRUN */
    SEND(&bare[-1], 1, MPI_INT); /* OVERRUN */
    free(bare);
}

static double arena[4096];
static max_align_t aligned_arena[16];

static NOINLINE void *take(size_t bytes)
{
    static size_t used;
    used += (bytes + 7) / 8;
    return arena + used - (bytes + 7) / 8;
}

static NOINLINE void own_allocator(void)
{
    int *first = take(40);
    float *second = take(40);
    SEND(first, 10, MPI_INT);    /* mismatch */
    SEND(second, 10, MPI_FLOAT); /* mismatch */
    SEND(aligned_arena, 10, MPI_INT);
    SEND(arena + 100, 10, MPI_LONG); /* MISMATCH */
}

static NOINLINE void *get(size_t bytes)
{
    void *block = malloc(bytes);
    KEEP(block);
    return block;
}

static NOINLINE void send_doubles(void *block)
{
    SEND(block, 4, MPI_DOUBLE); /* mismatch */
}

/* One call sends many blocks of one allocation site, and only a late one is wrong. */
static NOINLINE void late_fault(void)
{
    double *right[20];
    for (int i = 0; i < 20; i++)
        send_doubles(right[i] = get(32));
    for (int i = 0; i < 5000; i++)
        send_doubles(right[i % 20]);
    long *wrong = get(32);
    send_doubles(wrong);
    free(wrong);
    for (int i = 0; i < 20; i++)
        free(right[i]);
}

struct header {
    size_t size;
};

static NOINLINE void *get_with_header(size_t bytes)
{
    struct header *header = malloc(sizeof(*header) + bytes);
    header->size = bytes;
    return header + 1;
}

static NOINLINE void send_any(void *block, int count, MPI_Datatype type)
{
    SEND(block, count, type);
}

static NOINLINE void behind_header(void)
{
    double *values = get_with_header(80);
    send_any(values, 10, MPI_DOUBLE);
    KEEP(0);
}

struct cell {
    int id[3];
    float mass;
    char name[6];
    double at[2][2];
};

static NOINLINE void members(int n)
{
    struct cell cell = {0}, *cells = aligned_alloc(64, 4 * sizeof(*cells) + 32);
    SEND(cell.at, 4, MPI_DOUBLE);
    SEND(cell.name, 6, MPI_CHAR);
    SEND(cells, n * sizeof(cell), MPI_BYTE);
    SEND(&cells[1].mass, 1, strided(3, sizeof(cell), MPI_FLOAT));
    SEND(cells[2].at[1], 2, MPI_DOUBLE);
    SEND(cell.id, 4, MPI_INT);       /* MISMATCH */
    SEND(cell.at[1], 3, MPI_DOUBLE); /* OVERRUN */
    free(cells);
    double(*plane)[n] = malloc(sizeof(double[n][n]));
    SEND(plane[1], n, MPI_DOUBLE);
    SEND(&plane[0][1], 1, strided(n, n * sizeof(double), MPI_DOUBLE));
    SEND(&plane[1][1], 1, strided(n, n * sizeof(double), MPI_DOUBLE)); /* OVERRUN */
    free(plane);
}

static NOINLINE void other_sign(void)
{
    unsigned counts[2] = {0};
    for (int i = 0; i < 100; i++)
        SEND(counts, 2, MPI_INT); /* mismatch, a hundred times */
}

static NOINLINE void workers(int n)
{
    double edge[4] = {0}, plane[n][4];
    struct cell cell = {0};
    int count = 0, *inner = cell.id;
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1) {
            SEND(edge, 4, MPI_DOUBLE);
            SEND(&count, 1, MPI_INT);
            SEND(plane, 4 * n, MPI_DOUBLE);
            SEND(inner, 3, MPI_INT);
            SEND(&cell, sizeof(cell), MPI_BYTE);
            SEND(edge, 4, MPI_LONG);       /* MISMATCH, by gcc */
            SEND(edge + 1, 4, MPI_DOUBLE); /* OVERRUN, by gcc */
            SEND(&count, 1, MPI_FLOAT);    /* MISMATCH?, by gcc */
        }
    }
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    matrix_in_one_block(four);
    halos(four);
    own_allocator();
    behind_header();
    late_fault();
    members(four);
    other_sign();
    workers(four);
    MPI_Finalize();
    return 0;
}
