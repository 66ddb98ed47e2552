/* Buffers in stack, static and thread-local variables, and on the heap. cases.h has the rules. */
#include "cases.h"

#include <alloca.h>
#include <complex.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <wchar.h>

struct S {
    int a;
    double d[2];
};

struct point {
    double x, y, z;
};

struct packet {
    int length;
    double values[];
};

struct flags {
    unsigned low : 3, high : 20;
    int rest;
};

double table[10][10];
struct S records[5];
static __thread int mine[4];
static volatile int five = 5;

static NOINLINE void structures(void)
{
    struct S s = {0};
    MPI_Datatype right = two_fields(0, 1, MPI_INT, offsetof(struct S, d), 2, MPI_DOUBLE);
    MPI_Datatype packed = two_fields(0, 1, MPI_INT, sizeof(int), 2, MPI_DOUBLE);
    SEND(&s, 1, MPI_INT);
    SEND(&s, sizeof(s), MPI_BYTE);
    SEND(&s, sizeof(s), MPI_CHAR);
    SEND(&s, sizeof(s), MPI_PACKED);
    SEND(s.d, 2, MPI_DOUBLE);
    SEND(&s, 1, right);
    SEND(records, 5, right);
    SEND(records[1].d, 1, strided(4, sizeof(s), MPI_DOUBLE));
    SEND((char *)&s + sizeof(int), 2, MPI_DOUBLE);     /* MISMATCH, the padding */
    SEND(&s, 2, MPI_INT);                              /* MISMATCH */
    SEND(&s, 1, packed);                               /* MISMATCH */
    SEND(records, 6, right);                           /* OVERRUN */
    SEND(&s, sizeof(s) + 1, MPI_BYTE);                 /* OVERRUN */
    SEND(records[0].d, 3, MPI_DOUBLE);                 /* MISMATCH */
    SEND(records[0].d, 1, strided(4, 16, MPI_DOUBLE)); /* MISMATCH */

    struct point points[4] = {{0}};
    SEND(&points[0].y, 2, MPI_DOUBLE);
    SEND(points, 12, MPI_DOUBLE);
    SEND(points, 13, MPI_DOUBLE); /* OVERRUN */
}

static NOINLINE void numbers(void)
{
    int whole[8] = {0};
    long wide[2] = {0};
    double complex wave[2] = {0};
    enum {
        RED,
        GREEN
    } colour = RED;
    bool flag = true;
    wchar_t letter = 0;
    long double fine = 0;
    void *pointer = NULL;
    struct {
        double value;
        int index;
    } pairs[3] = {{0}};
    SEND(whole, 8, MPI_INT32_T);
    SEND(whole, 4, MPI_2INT);
    SEND(wide, 2, MPI_LONG_LONG);
    SEND(wave, 4, MPI_DOUBLE);
    SEND(wave, 2, MPI_C_DOUBLE_COMPLEX);
    SEND(table, 50, MPI_C_DOUBLE_COMPLEX);
    SEND(&colour, 1, MPI_INT);
    SEND(&flag, 1, MPI_C_BOOL);
    SEND(&flag, 1, MPI_CHAR);
    SEND(&letter, 1, MPI_WCHAR);
    SEND(&fine, 1, MPI_LONG_DOUBLE);
    SEND(&pointer, 1, MPI_AINT);
    SEND(pairs, 3, MPI_DOUBLE_INT);
    SEND(whole + 8, 0, MPI_DOUBLE);
    SEND(whole, 8, MPI_UNSIGNED);       /* mismatch */
    SEND(whole, 1, MPI_CHAR);           /* mismatch */
    SEND(whole, 8, MPI_FLOAT);          /* MISMATCH */
    SEND(whole, 8, MPI_DOUBLE);         /* MISMATCH OVERRUN */
    SEND(wide, 2, MPI_INT);             /* MISMATCH */
    SEND(wave, 2, MPI_C_FLOAT_COMPLEX); /* MISMATCH */
    SEND(&pointer, 1, MPI_DOUBLE);      /* MISMATCH */
    SEND(pairs, 3, MPI_FLOAT_INT);      /* MISMATCH */
    SEND(whole + 1, 8, MPI_INT);        /* OVERRUN */
}

/* Some of these calls' arguments are pushed, which moves the stack pointer. */
static NOINLINE void many_arguments(void)
{
    int from[10] = {0};
    float to[10];
    MPI_Gather(from, 10, MPI_INT, to, 40, MPI_BYTE, 0, MPI_COMM_SELF);
    MPI_Gather(from, 10, MPI_INT, to, 10, MPI_INT, 0, MPI_COMM_SELF); /* MISMATCH */
}

static NOINLINE void storage(void)
{
    union {
        int whole[4];
        double real;
    } either = {{0}};
    _Alignas(double) char bytes[32] = {0};
    struct flags flags = {0};
    SEND(&either, 2, MPI_DOUBLE);
    SEND(bytes + 8, 3, MPI_DOUBLE);
    SEND(&flags, 2, MPI_INT);
    SEND(bytes + 8, 4, MPI_DOUBLE); /* OVERRUN */
}

static NOINLINE void statics(void)
{
    static float counts[3];
    SEND(&table[0][9], 1, strided(10, sizeof(table[0]), MPI_DOUBLE));
    SEND(&table[1][9], 1, strided(10, sizeof(table[0]), MPI_DOUBLE)); /* OVERRUN */
    SEND(table, 1, strided(10, 12, MPI_DOUBLE));                      /* MISMATCH */
    SEND(counts, 3, MPI_FLOAT);
    SEND(counts, 3, MPI_INT); /* MISMATCH */
    SEND("text", 5, MPI_CHAR);
}

static NOINLINE void scattered(void)
{
    int first = 0, second = 0;
    double third[2] = {0}, *block = calloc(2, sizeof(double));
    MPI_Aint a = (MPI_Aint)&first, b = (MPI_Aint)&second, c = (MPI_Aint)third, d = (MPI_Aint)block;
    SEND(MPI_BOTTOM, 1, two_fields(a, 1, MPI_INT, c, 2, MPI_DOUBLE));
    SEND(MPI_BOTTOM, 1, two_fields(a, 1, MPI_INT, b, 1, MPI_INT));
    SEND(MPI_BOTTOM, 1, two_fields(b, 1, MPI_INT, a, 1, MPI_INT));
    SEND(&first, 1, two_fields(0, 1, MPI_INT, d - a, 2, MPI_DOUBLE));
    SEND(third, 1, strided(2, d - c, MPI_DOUBLE));
    SEND(MPI_BOTTOM, 1, two_fields((MPI_Aint)table, 1, MPI_INT, d, 2, MPI_DOUBLE)); /* MISMATCH */
    SEND(&first, 1, two_fields(0, 1, MPI_INT, d - a, 3, MPI_DOUBLE));               /* OVERRUN */
    free(block);
}

static NOINLINE void pass_on(void *buffer, int count, MPI_Datatype type)
{
    SEND(buffer, count, type);
}

static NOINLINE void as_doubles(void *buffer)
{
    SEND(buffer, 2, MPI_DOUBLE); /* MISMATCH */
}

/* The two have frames of one shape, so only the return address tells their variables apart. */
static NOINLINE void holds_doubles(void)
{
    double values[2] = {0};
    as_doubles(values);
}

static NOINLINE void holds_longs(void)
{
    long values[2] = {1};
    as_doubles(values);
}

static NOINLINE void by_value(struct point point)
{
    SEND(&point, 3, MPI_DOUBLE);
    SEND(&point, 3, MPI_LONG); /* MISMATCH? */
}

static NOINLINE void shared_slots(int which)
{
    if (which == 0) {
        int whole[64];
        pass_on(whole, 64, MPI_INT);
    } else if (which == 1) {
        double real[64];
        pass_on(real, 64, MPI_DOUBLE);
    } else {
        float single[16];
        SEND(single, 16, MPI_SHORT); /* MISMATCH */
    }
}

static NOINLINE void borrowed_slot(int which)
{
    double later[4];
    if (which > 0)
        pass_on((int[8]){which}, 8, MPI_INT);
    pass_on(later, 4, MPI_DOUBLE);
}

static NOINLINE void dynamic(int length)
{
    int values[length];
    double *more = alloca(sizeof(double) * (size_t)length);
    SEND(values, length, MPI_INT);
    SEND(more, length, MPI_DOUBLE);
    SEND(values, length, MPI_FLOAT);   /* MISMATCH? */
    SEND(values, length + 1, MPI_INT); /* OVERRUN? */
    KEEP(length);
}

static void *other_thread(void *theirs)
{
    short own[4] = {0};
    SEND(theirs, 4, MPI_DOUBLE);
    SEND(mine, 4, MPI_INT);
    SEND(mine, 4, MPI_FLOAT); /* MISMATCH */
    SEND(own, 5, MPI_SHORT);  /* OVERRUN */
    return NULL;
}

static NOINLINE void threads(void)
{
    double shared[4] = {0};
    pthread_t thread;
    pthread_create(&thread, NULL, other_thread, shared);
    pthread_join(thread, NULL);
    SEND(mine, 5, MPI_INT); /* OVERRUN */
}

static int *early;

__attribute__((constructor)) static void before_main(void)
{
    early = malloc(3 * sizeof(int));
}

static NOINLINE void extents(void)
{
    SEND(early, 3, MPI_INT);
    SEND(early, 4, MPI_INT); /* OVERRUN */
    for (int size = 1; size < 1 << 27; size = size * 3 + 1) {
        char *block = malloc((size_t)size);
        SEND(block + size / 2, size - size / 2, MPI_CHAR);
        SEND(block + size - 1, 2, MPI_CHAR); /* OVERRUN */
        block = realloc(block, (size_t)size + 1);
        SEND(block + size - 1, 2, MPI_CHAR);
        free(block);
    }
    void *aligned = NULL, *roomy = malloc(1), *library;
    if (posix_memalign(&aligned, 256, 100) == 0)
        SEND(aligned, 101, MPI_BYTE); /* OVERRUN */
    SEND(roomy, (int)malloc_usable_size(roomy), MPI_BYTE);
    MPI_Alloc_mem(40, MPI_INFO_NULL, &library);
    SEND(library, 10, MPI_INT);
    SEND(library, 11, MPI_INT); /* OVERRUN */
    MPI_Free_mem(library);
    void *mapped = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SEND(mapped, 512, MPI_DOUBLE);
    free(aligned);
    free(roomy);
}

struct grid {
    float **rows;
};

static struct grid *grid;

static NOINLINE void *allocate(size_t size)
{
    void *block = calloc(size, 1);
    if (block == NULL)
        abort();
    return block;
}

static NOINLINE void inferred(void)
{
    double *values = malloc(4 * sizeof(double));
    SEND(values, 4, MPI_DOUBLE);
    SEND(values, 4, MPI_LONG); /* mismatch */
    free(values);

    grid = allocate(sizeof(*grid));
    grid->rows = allocate(2 * sizeof(float *));
    grid->rows[1] = allocate(4 * sizeof(float));
    SEND(grid->rows[1], 4, MPI_FLOAT);
    SEND(grid->rows[1], 2, MPI_DOUBLE); /* mismatch? */

    struct packet *packet = malloc(sizeof(*packet) + 4 * sizeof(double));
    SEND(packet->values, 4, MPI_DOUBLE);
    SEND(packet, 1, two_fields(0, 1, MPI_INT, 8, 4, MPI_DOUBLE));
    SEND(packet->values, 5, MPI_DOUBLE);    /* OVERRUN */
    SEND(packet->values + 2, 2, MPI_FLOAT); /* mismatch? */
    free(packet);
}

static NOINLINE void misleading_pointers(void)
{
    float *stale = malloc(40);
    KEEP(stale);
    free(stale);
    int *fresh = malloc(40);
    SEND(fresh, 10, MPI_INT);
    free(fresh);

    double *pool = malloc(100 * sizeof(double));
    int *carved = (int *)(pool + 10);
    SEND(carved, 10, MPI_INT);
    free(pool);

    struct S *header = malloc(sizeof(*header) + 12 * sizeof(float));
    SEND(header + 1, 12, MPI_FLOAT);
    free(header);
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    structures();
    numbers();
    many_arguments();
    storage();
    statics();
    scattered();
    holds_doubles();
    holds_longs();
    by_value((struct point){five, 0, 0});
    for (int which = 0; which < five; which++) {
        shared_slots(which);
        borrowed_slot(which);
    }
    dynamic(five);
    threads();
    extents();
    inferred();
    misleading_pointers();
    MPI_Finalize();
    return 0;
}
