/* Reduces with every predefined operator and datatype, in every kind of reduction. It works out the
 * results itself, and writes "CALL OPERATOR DATATYPE" to ./wrong.RANK for each that is wrong.
 * Unsigned extremes have their top bit set, which some libraries take for a sign. */
#include <complex.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    COUNT = 70,
    MOST_RANKS = 8
}; /* enough for vector instructions, with a remainder */
enum {
    ALLREDUCE,
    REDUCE,
    SCATTER,
    SCAN,
    EXSCAN,
    LOCAL,
    CALLS
};

static const char *const call_names[] = {"MPI_Allreduce", "MPI_Reduce", "MPI_Reduce_scatter_block",
                                         "MPI_Scan",      "MPI_Exscan", "MPI_Reduce_local"};
static int rank, size;

/* Returns how many ranks, from 0, have a term in this rank's result. `result` holds rank 0's. */
static int reduce(int call, const void *terms, void *result, MPI_Datatype type, MPI_Op op)
{
    switch (call) {
    case ALLREDUCE:
        MPI_Allreduce(terms, result, COUNT, type, op, MPI_COMM_WORLD);
        return size;
    case REDUCE:
        MPI_Reduce(terms, result, COUNT, type, op, 0, MPI_COMM_WORLD);
        return rank == 0 ? size : 0;
    case SCATTER:
        MPI_Reduce_scatter_block(terms, result, COUNT, type, op, MPI_COMM_WORLD);
        return size;
    case SCAN:
        MPI_Scan(terms, result, COUNT, type, op, MPI_COMM_WORLD);
        return rank + 1;
    case EXSCAN:
        MPI_Exscan(terms, result, COUNT, type, op, MPI_COMM_WORLD);
        return rank;
    default:
        if (rank == 1)
            MPI_Reduce_local(terms, result, COUNT, type, op);
        return rank == 1 ? 2 : 0;
    }
}

/* `term` is an expression of the rank r and the index i; `fold` and `same` are of a and b. */
#define TRY(T, type, op, term, fold, same)                                                         \
    for (int call = 0; call < CALLS; call++) {                                                     \
        T all[MOST_RANKS][COUNT], own[MOST_RANKS][COUNT], result[COUNT];                           \
        memset(all, 0x11 * rank, sizeof(all));                                                     \
        for (int r = 0; r < size; r++)                                                             \
            for (int i = 0; i < COUNT; i++)                                                        \
                all[r][i] = term;                                                                  \
        for (int r = 0; r < size; r++)                                                             \
            memcpy(own[r], all[rank], sizeof(result));                                             \
        memcpy(result, all[0], sizeof(result));                                                    \
        int ranks = reduce(call, own, result, type, op), wrong = 0;                                \
        for (int i = 0; i < COUNT && ranks > 0; i++) {                                             \
            T a = all[0][i], b;                                                                    \
            for (int r = 1; r < ranks; r++)                                                        \
                b = all[r][i], a = fold;                                                           \
            b = result[i];                                                                         \
            wrong |= !(same);                                                                      \
        }                                                                                          \
        if (wrong)                                                                                 \
            verdict(call, #op, type);                                                              \
    }

static void verdict(int call, const char *op, MPI_Datatype type)
{
    char name[MPI_MAX_OBJECT_NAME] = "MPI_C_FLOAT_COMPLEX", file[32]; /* which has two names */
    int length;
    if (type != MPI_C_FLOAT_COMPLEX)
        MPI_Type_get_name(type, name, &length);
    snprintf(file, sizeof(file), "wrong.%d", rank);
    FILE *out = fopen(file, "a");
    fprintf(out, "%s %s %s\n", call_names[call], op, name);
    fclose(out);
}

#define SPREAD ((r * 5 + i * 3) % 7 - 3)

#define ARITHMETIC(T, type, unit)                                                                  \
    TRY(T, type, MPI_SUM, (T)((r + i) % 9 * (unit)), (T)(a + b), a == b)                           \
    TRY(T, type, MPI_PROD, (T)((r + i) % 3 ? 1 : 2 * (unit)), (T)(a * b), a == b)

#define ORDERED(T, type)                                                                           \
    ARITHMETIC(T, type, 1)                                                                         \
    TRY(T, type, MPI_MIN, (T)SPREAD, a < b ? a : b, a == b)                                        \
    TRY(T, type, MPI_MAX, (T)SPREAD, a > b ? a : b, a == b)

#define BITWISE(T, type)                                                                           \
    TRY(T, type, MPI_BAND, (T)SPREAD, (T)(a & b), a == b)                                          \
    TRY(T, type, MPI_BOR, (T)SPREAD, (T)(a | b), a == b)                                           \
    TRY(T, type, MPI_BXOR, (T)SPREAD, (T)(a ^ b), a == b)

#define LOGICAL(T, type)                                                                           \
    TRY(T, type, MPI_LAND, (T)SPREAD, (T)(a && b), !a == !b)                                       \
    TRY(T, type, MPI_LOR, (T)(SPREAD / 2), (T)(a || b), !a == !b)                                  \
    TRY(T, type, MPI_LXOR, (T)(SPREAD / 2), (T)(!a != !b), !a == !b)

#define INTEGER(T, type) ORDERED(T, type) BITWISE(T, type) LOGICAL(T, type)

#define LOCATED(V, I, type)                                                                        \
    {                                                                                              \
        typedef struct {                                                                           \
            V value;                                                                               \
            I index;                                                                               \
        } pair_t;                                                                                  \
        TRY(pair_t, type, MPI_MINLOC, ((pair_t){(V)(SPREAD % 2), (I)(9 - r)}),                     \
            a.value < b.value ? a : b, a.value == b.value && a.index == b.index)                   \
        TRY(pair_t, type, MPI_MAXLOC, ((pair_t){(V)(SPREAD % 2), (I)(9 - r)}),                     \
            a.value > b.value ? a : b, a.value == b.value && a.index == b.index)                   \
    }

/* NOLINTBEGIN(bugprone-integer-division): the terms are meant to be whole numbers */
static void integers(void)
{
    INTEGER(signed char, MPI_SIGNED_CHAR);
    INTEGER(unsigned char, MPI_UNSIGNED_CHAR);
    INTEGER(short, MPI_SHORT);
    INTEGER(unsigned short, MPI_UNSIGNED_SHORT);
    INTEGER(int, MPI_INT);
    INTEGER(unsigned, MPI_UNSIGNED);
    INTEGER(long, MPI_LONG);
    INTEGER(unsigned long, MPI_UNSIGNED_LONG);
    INTEGER(unsigned long long, MPI_UNSIGNED_LONG_LONG);
    INTEGER(uint8_t, MPI_UINT8_T);
    INTEGER(uint16_t, MPI_UINT16_T);
    INTEGER(uint32_t, MPI_UINT32_T);
    INTEGER(uint64_t, MPI_UINT64_T);
    INTEGER(int64_t, MPI_INT64_T);
}

static void others(void)
{
    ORDERED(MPI_Aint, MPI_AINT);
    ORDERED(MPI_Offset, MPI_OFFSET);
    ORDERED(MPI_Count, MPI_COUNT);
    ORDERED(MPI_Fint, MPI_INTEGER);
    ORDERED(float, MPI_FLOAT);
    ORDERED(double, MPI_DOUBLE);
    ORDERED(double, MPI_DOUBLE_PRECISION);
    ORDERED(long double, MPI_LONG_DOUBLE);
    ARITHMETIC(float complex, MPI_C_FLOAT_COMPLEX, 1 + I);
    ARITHMETIC(double complex, MPI_C_DOUBLE_COMPLEX, 1 - I);
    ARITHMETIC(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, 1 + I);
    BITWISE(unsigned char, MPI_BYTE);
    LOGICAL(bool, MPI_C_BOOL);
    LOCATED(short, int, MPI_SHORT_INT);
    LOCATED(int, int, MPI_2INT);
    LOCATED(long, int, MPI_LONG_INT);
    LOCATED(float, int, MPI_FLOAT_INT);
    LOCATED(double, int, MPI_DOUBLE_INT);
    LOCATED(long double, int, MPI_LONG_DOUBLE_INT);
    LOCATED(double, double, MPI_2DOUBLE_PRECISION);
}
/* NOLINTEND(bugprone-integer-division) */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    integers();
    others();
    MPI_Finalize();
    return 0;
}
