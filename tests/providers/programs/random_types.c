/* Usage: random_types SEED TYPES THREADS. Each thread packs so many random nested types.
 * With -DUNSEEN, they are made and freed past the chain. */
#include "check.h"

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>

#ifdef UNSEEN
#define TYPE(name) PMPI_Type_##name
#else
#define TYPE(name) MPI_Type_##name
#endif

#define PICK(low, high) between(&chance, low, high)

/* MPICH 4.0's MPI_Pack refuses MPI_BOTTOM itself, and misplaces items whose extent is negative.
 * Its MPI_REAL16 has no alignment. */
#ifdef OPEN_MPI
#define BOTTOM MPI_BOTTOM
#define EXTENT(bytes) (bytes)
#define WIDEST_REAL MPI_REAL16
#else
#define BOTTOM ((void *)8)
#define EXTENT(bytes) labs(bytes)
#define WIDEST_REAL MPI_REAL8
#endif

enum {
    MOST = 4,
    F90_TYPES = 3
};

typedef struct arguments {
    int count, lengths[MOST], places[MOST];
    MPI_Aint bytes[MOST];
    MPI_Datatype members[MOST];
} arguments_t;

static _Thread_local uint64_t chance;
static MPI_Datatype f90_types[F90_TYPES];
static int type_count;

static MPI_Datatype basic_type(void)
{
    const MPI_Datatype basics[] = {
        MPI_CHAR,        MPI_SHORT,    MPI_INT,        MPI_DOUBLE,           MPI_UINT64_T,
        MPI_LONG_DOUBLE, MPI_2INT,     MPI_DOUBLE_INT, MPI_LONG_DOUBLE_INT,  MPI_SHORT_INT,
        MPI_COMPLEX,     MPI_INTEGER2, MPI_2REAL,      MPI_C_DOUBLE_COMPLEX, WIDEST_REAL,
        f90_types[0],    f90_types[1], f90_types[2]};
    MPI_Datatype type = basics[PICK(0, (int)(sizeof(basics) / sizeof(MPI_Datatype)) - 1)];
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5
    /* Open MPI 5.0 packs strided complex numbers wrongly. */
    if (type == MPI_COMPLEX || type == MPI_C_DOUBLE_COMPLEX || type == f90_types[2])
        return MPI_FLOAT;
#endif
    return type;
}

static MPI_Datatype subarray_of(MPI_Datatype old)
{
    int dimensions = PICK(1, 3), sizes[3], subsizes[3], starts[3];
    for (int i = 0; i < dimensions; i++) {
        sizes[i] = PICK(1, 4);
        subsizes[i] = PICK(1, sizes[i]);
        starts[i] = PICK(0, sizes[i] - subsizes[i]);
    }
    MPI_Datatype type;
    TYPE(create_subarray)
    (dimensions, sizes, subsizes, starts, PICK(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, old, &type);
    return type;
}

static MPI_Datatype darray_of(MPI_Datatype old)
{
    const int ways[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    int dimensions = PICK(1, 2), size = 1, sizes[2], how[2], blocks[2], processes[2];
    for (int i = 0; i < dimensions; i++) {
        sizes[i] = PICK(1, 9);
        how[i] = ways[PICK(0, 2)];
        size *= processes[i] = how[i] == MPI_DISTRIBUTE_NONE ? 1 : PICK(1, 3);
        blocks[i] = PICK(1, 3) + (how[i] == MPI_DISTRIBUTE_BLOCK ? sizes[i] / processes[i] : 0);
        if (how[i] == MPI_DISTRIBUTE_NONE || PICK(0, 1))
            blocks[i] = MPI_DISTRIBUTE_DFLT_DARG;
    }
    MPI_Datatype type;
    int rank = PICK(0, size - 1);
    TYPE(create_darray)
    (size, rank, dimensions, sizes, how, blocks, processes,
     PICK(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, old, &type);
    return type;
}

#if MPI_VERSION >= 4
static MPI_Datatype construct_large(const arguments_t *a)
{
    MPI_Count lengths[MOST], places[MOST], bytes[MOST], sizes[] = {5, 4};
    for (int i = 0; i < MOST; i++) {
        lengths[i] = a->lengths[i];
        places[i] = a->places[i];
        bytes[i] = a->bytes[i];
    }
    MPI_Datatype type, old = a->members[0];
    int way = PICK(0, 4);
    if (way == 0)
        TYPE(create_hvector_c)(a->count, lengths[0], bytes[0], old, &type);
    else if (way == 1)
        TYPE(indexed_c)(a->count, lengths, places, old, &type);
    else if (way == 2)
        TYPE(create_struct_c)(a->count, lengths, bytes, a->members, &type);
    else if (way == 3)
        TYPE(create_resized_c)(old, bytes[0], 8 * (1 + lengths[0]), &type);
    else
        TYPE(create_subarray_c)
    (2, sizes, (MPI_Count[]){2, 3}, (MPI_Count[]){lengths[0], 1}, MPI_ORDER_C, old, &type);
    return type;
}
#endif

static MPI_Datatype construct(const arguments_t *a)
{
    MPI_Datatype type = MPI_DATATYPE_NULL, old = a->members[0];
    switch (PICK(0, MPI_VERSION >= 4 ? 14 : 12)) {
    case 0:
        TYPE(contiguous)(a->count, old, &type);
        break;
    case 1:
        /* Not -1: Open MPI takes a stride of -1 byte for "the default". */
        TYPE(vector)(a->count, a->lengths[0], a->places[0] == -1 ? -2 : a->places[0], old, &type);
        break;
    case 2:
        TYPE(create_hvector)(a->count, a->lengths[0], a->bytes[0], old, &type);
        break;
    case 3:
        TYPE(indexed)(a->count, a->lengths, a->places, old, &type);
        break;
    case 4:
        TYPE(create_hindexed)(a->count, a->lengths, a->bytes, old, &type);
        break;
    case 5:
        TYPE(create_indexed_block)(a->count, a->lengths[0], a->places, old, &type);
        break;
    case 6:
        TYPE(create_hindexed_block)(a->count, a->lengths[0], a->bytes, old, &type);
        break;
    case 7:
    case 8:
        TYPE(create_struct)(a->count, a->lengths, a->bytes, a->members, &type);
        break;
    case 9:
        TYPE(create_resized)(old, a->bytes[0], EXTENT(a->bytes[1]), &type);
        break;
    case 10:
        TYPE(dup)(old, &type);
        break;
    case 11:
        return subarray_of(old);
    case 12:
        return darray_of(old);
    default:
#if MPI_VERSION >= 4
        type = construct_large(a);
#endif
        break;
    }
    return type;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static MPI_Datatype random_type(int depth)
{
    arguments_t a = {.count = PICK(0, 15) == 0 ? 0 : PICK(1, MOST)};
    bool derived[MOST];
    for (int i = 0; i < MOST; i++) {
        a.lengths[i] = PICK(0, 15) == 0 ? 0 : PICK(1, 3);
        a.places[i] = PICK(-4, 8);
        a.bytes[i] = (MPI_Aint)PICK(-10, 30) * (PICK(0, 3) == 0 ? 3 : 8);
        derived[i] = depth > 1 && PICK(0, i + 1) < 2;
        a.members[i] = derived[i] ? random_type(depth - 1) : basic_type();

        /* Both libraries fail on some types that have an empty one inside. */
        int size = 0;
        MPI_Type_size(a.members[i], &size);
        if (size == 0) {
            TYPE(free)(&a.members[i]);
            TYPE(dup)(basic_type(), &a.members[i]);
        }
    }
    MPI_Datatype type = construct(&a);
    for (int i = 0; i < MOST; i++)
        if (derived[i])
            TYPE(free)(&a.members[i]);
    return type;
}

/* From MPI_BOTTOM half of the time. */
static void pack(MPI_Datatype type, int count)
{
    MPI_Aint lb, extent, true_lb, true_extent, address;
    int size, position = 0;
    MPI_Type_size(type, &size);
    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_get_true_extent(type, &true_lb, &true_extent);
    size_t reach =
        size > 0 ? (size_t)(labs(true_lb) + labs(true_extent) + count * labs(extent)) : 0;
    char *memory = malloc(2 * reach + 1), *packed = malloc((size_t)(size * count) + 1);
    for (size_t i = 0; i <= 2 * reach; i++)
        memory[i] = (char)((i * 2654435761U) >> 13);

    bool absolute = PICK(0, 1);
    MPI_Datatype sent = type;
    MPI_Get_address(memory + reach, &address);
    address -= (MPI_Aint)BOTTOM;
    if (absolute)
        TYPE(create_hindexed)(1, &count, &address, type, &sent);
    TYPE(commit)(&sent);
    MPI_Pack(absolute ? BOTTOM : memory + reach, absolute ? 1 : count, sent, packed, size * count,
             &position, MPI_COMM_SELF);
    CHECK(position == size * count);
    if (absolute)
        TYPE(free)(&sent);
    free(memory);
    free(packed);
}

static void *work(void *seed)
{
    for (int i = 0; i < type_count; i++) {
        chance = (uintptr_t)seed + (uint64_t)i;
        MPI_Datatype type = random_type(PICK(1, 4));
        pack(type, PICK(1, 3));
        TYPE(free)(&type);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[8];
    CHECK(argc == 4);
    uintptr_t seed = strtoul(argv[1], NULL, 10);
    int provided, thread_count = (int)strtol(argv[3], NULL, 10);
    type_count = (int)strtol(argv[2], NULL, 10);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    TYPE(create_f90_integer)(4, &f90_types[0]);
    TYPE(create_f90_real)(10, MPI_UNDEFINED, &f90_types[1]);
    TYPE(create_f90_complex)(5, 30, &f90_types[2]);
    for (int i = 0; i < thread_count; i++, seed += (uintptr_t)type_count)
        pthread_create(&threads[i], NULL, work, (void *)seed);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
