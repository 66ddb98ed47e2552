/* What is known of each predefined type. */
#include "basics.h"

#include "library.h"

#include <float.h>
#include <stdalign.h>

enum {
    LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double),
    NUMERIC_UNIT = sizeof(MPI_Fint), /* Fortran's default INTEGER, REAL and LOGICAL */
};

#define BASIC(type_name, type, class, is_fortran, bytes, value_bytes)                              \
    {                                                                                              \
        .name = (type_name), .handle = (type), .kind = STRATA_CLASS_##class,                       \
        .fortran = (is_fortran), .size = (int)(bytes), .extent = (int)(bytes),                     \
        .significant = (int)(value_bytes)                                                          \
    }
#define PLAIN(type, class, c_type) BASIC(#type, type, class, false, sizeof(c_type), sizeof(c_type))
#define TWOFOLD(type, c_type, bytes) BASIC(#type, type, COMPLEX, false, 2 * sizeof(c_type), bytes)
#define FORTRAN(type, class, bytes) BASIC(#type, type, class, true, bytes, bytes)
#define FORTRAN_TWOFOLD(type, half) BASIC(#type, type, COMPLEX, true, 2 * (half), half)

/* Of two names for one handle, the first counts. */
static const strata_basic_t singles[] = {
    PLAIN(MPI_BYTE, BYTE, char),
    PLAIN(MPI_PACKED, BYTE, char),
    PLAIN(MPI_CHAR, CHARACTER, char),
    PLAIN(MPI_WCHAR, CHARACTER, wchar_t),
    PLAIN(MPI_SIGNED_CHAR, SIGNED, char),
    PLAIN(MPI_SHORT, SIGNED, short),
    PLAIN(MPI_INT, SIGNED, int),
    PLAIN(MPI_LONG, SIGNED, long),
    PLAIN(MPI_LONG_LONG, SIGNED, long long),
    PLAIN(MPI_INT8_T, SIGNED, int8_t),
    PLAIN(MPI_INT16_T, SIGNED, int16_t),
    PLAIN(MPI_INT32_T, SIGNED, int32_t),
    PLAIN(MPI_INT64_T, SIGNED, int64_t),
    PLAIN(MPI_AINT, SIGNED, MPI_Aint),
    PLAIN(MPI_OFFSET, SIGNED, MPI_Offset),
    PLAIN(MPI_COUNT, SIGNED, MPI_Count),
    PLAIN(MPI_UNSIGNED_CHAR, UNSIGNED, char),
    PLAIN(MPI_UNSIGNED_SHORT, UNSIGNED, short),
    PLAIN(MPI_UNSIGNED, UNSIGNED, int),
    PLAIN(MPI_UNSIGNED_LONG, UNSIGNED, long),
    PLAIN(MPI_UNSIGNED_LONG_LONG, UNSIGNED, long long),
    PLAIN(MPI_UINT8_T, UNSIGNED, uint8_t),
    PLAIN(MPI_UINT16_T, UNSIGNED, uint16_t),
    PLAIN(MPI_UINT32_T, UNSIGNED, uint32_t),
    PLAIN(MPI_UINT64_T, UNSIGNED, uint64_t),
    PLAIN(MPI_FLOAT, FLOATING, float),
    PLAIN(MPI_DOUBLE, FLOATING, double),
    BASIC("MPI_LONG_DOUBLE", MPI_LONG_DOUBLE, FLOATING, false, sizeof(long double),
          LONG_DOUBLE_BYTES),
    PLAIN(MPI_C_BOOL, LOGICAL, bool),
    PLAIN(MPI_CXX_BOOL, LOGICAL, bool),
    TWOFOLD(MPI_C_FLOAT_COMPLEX, float, sizeof(float)),
    TWOFOLD(MPI_C_DOUBLE_COMPLEX, double, sizeof(double)),
    TWOFOLD(MPI_C_LONG_DOUBLE_COMPLEX, long double, LONG_DOUBLE_BYTES),
    TWOFOLD(MPI_CXX_FLOAT_COMPLEX, float, sizeof(float)),
    TWOFOLD(MPI_CXX_DOUBLE_COMPLEX, double, sizeof(double)),
    TWOFOLD(MPI_CXX_LONG_DOUBLE_COMPLEX, long double, LONG_DOUBLE_BYTES),
    FORTRAN(MPI_CHARACTER, CHARACTER, 1),
    FORTRAN(MPI_LOGICAL, LOGICAL, NUMERIC_UNIT),
    FORTRAN(MPI_INTEGER, SIGNED, NUMERIC_UNIT),
    FORTRAN(MPI_REAL, FLOATING, NUMERIC_UNIT),
    FORTRAN(MPI_DOUBLE_PRECISION, FLOATING, 2 * NUMERIC_UNIT),
    FORTRAN_TWOFOLD(MPI_COMPLEX, NUMERIC_UNIT),
    FORTRAN_TWOFOLD(MPI_DOUBLE_COMPLEX, 2 * NUMERIC_UNIT),
#ifdef MPIX_C_FLOAT16
    PLAIN(MPIX_C_FLOAT16, FLOATING, uint16_t),
#endif
#ifdef MPI_INTEGER8
    FORTRAN(MPI_INTEGER1, SIGNED, 1),
    FORTRAN(MPI_INTEGER2, SIGNED, 2),
    FORTRAN(MPI_INTEGER4, SIGNED, 4),
    FORTRAN(MPI_INTEGER8, SIGNED, 8),
#endif
#ifdef MPI_INTEGER16
    FORTRAN(MPI_INTEGER16, SIGNED, 16),
#endif
#ifdef MPI_LOGICAL8
    FORTRAN(MPI_LOGICAL1, LOGICAL, 1),
    FORTRAN(MPI_LOGICAL2, LOGICAL, 2),
    FORTRAN(MPI_LOGICAL4, LOGICAL, 4),
    FORTRAN(MPI_LOGICAL8, LOGICAL, 8),
#endif
#ifdef MPI_COMPLEX16
    FORTRAN(MPI_REAL4, FLOATING, 4),
    FORTRAN(MPI_REAL8, FLOATING, 8),
    FORTRAN_TWOFOLD(MPI_COMPLEX8, 4),
    FORTRAN_TWOFOLD(MPI_COMPLEX16, 8),
#endif
#ifdef MPI_COMPLEX32
    FORTRAN(MPI_REAL16, FLOATING, 16),
    FORTRAN_TWOFOLD(MPI_COMPLEX32, 16),
#endif
};

_Static_assert(sizeof(singles) / sizeof(*singles) <= STRATA_BASIC_NUMBERS, "too many basic types");

int basics_number_of(const strata_basic_t *basic)
{
    uintptr_t offset = (uintptr_t)basic - (uintptr_t)singles;
    return offset < sizeof(singles) ? (int)(offset / sizeof(*singles)) : -1;
}

const strata_basic_t *basics_numbered(int number)
{
    return (size_t)number < sizeof(singles) / sizeof(*singles) ? &singles[number] : NULL;
}

typedef struct pair {
    const char *name;
    MPI_Datatype handle, value, index;
} pair_t;

#define PAIR(type, value, index)                                                                   \
    {                                                                                              \
#type, type, value, index                                                                  \
    }

static const pair_t pairs[] = {
    PAIR(MPI_2INT, MPI_INT, MPI_INT),
    PAIR(MPI_SHORT_INT, MPI_SHORT, MPI_INT),
    PAIR(MPI_LONG_INT, MPI_LONG, MPI_INT),
    PAIR(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT),
    PAIR(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT),
    PAIR(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT),
    PAIR(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER),
    PAIR(MPI_2REAL, MPI_REAL, MPI_REAL),
    PAIR(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION),
#ifdef OPEN_MPI
    PAIR(MPI_2COMPLEX, MPI_COMPLEX, MPI_COMPLEX),
    PAIR(MPI_2DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX),
#endif
};

/* Open MPI's header may hide the two markers, which its library and its Fortran bindings have. */
#ifdef OPEN_MPI
extern struct ompi_predefined_datatype_t ompi_mpi_lb __attribute__((weak));
extern struct ompi_predefined_datatype_t ompi_mpi_ub __attribute__((weak));
#define LOWER_MARKER (&ompi_mpi_lb)
#define UPPER_MARKER (&ompi_mpi_ub)
#else
#define LOWER_MARKER MPI_LB
#define UPPER_MARKER MPI_UB
#endif

static layout_t *make_leaf(const strata_basic_t *basic)
{
    layout_t *layout = layout_begin(0);
    if (layout == NULL)
        return NULL;
    int unit = basic->kind == STRATA_CLASS_COMPLEX ? basic->size / 2 : basic->size;
    layout->public.size = layout->public.true_extent = layout->upper.value = basic->size;
    layout->public.elements = 1;
    layout->public.basic = layout->leaf = basic;
    layout->public.padded = basic->significant < unit;
    layout->public.predefined = true;
    layout->committed = true;
    layout->alignment = unit > (int)alignof(max_align_t) ? (int)alignof(max_align_t) : unit;
    return layout_end(layout);
}

static layout_t *make_pair(const pair_t *pair, const handle_table_t *table, strata_basic_t *basic)
{
    layout_t *value = handle_table_get(table, HANDLE_KEY(pair->value));
    layout_t *index = handle_table_get(table, HANDLE_KEY(pair->index));
    if (value == NULL || index == NULL)
        return NULL;
    int offset = (value->leaf->size + index->alignment - 1) / index->alignment * index->alignment;
    layout_t *layout = layout_begin(2);
    layout_add(layout, value, 0, 1, 0);
    layout_add(layout, index, offset, 1, 0);
    layout_pad(layout);
    layout = layout_end(layout);
    if (layout == NULL)
        return NULL;
    *basic = (strata_basic_t){.name = pair->name,
                              .handle = pair->handle,
                              .kind = STRATA_CLASS_PAIR,
                              .fortran = value->leaf->fortran,
                              .size = (int)layout->public.size,
                              .extent = (int)layout->public.extent,
                              .value = value->leaf,
                              .index = index->leaf,
                              .index_offset = offset};
    layout->public.basic = basic;
    layout->public.predefined = true;
    layout->committed = true;
    return layout;
}

static layout_t *make_marker(bool upper)
{
    layout_t *layout = layout_end(layout_begin(0));
    if (layout == NULL)
        return NULL;
    layout->lower = (bound_t){0, !upper, !upper};
    layout->upper = (bound_t){0, upper, upper};
    layout->public.predefined = true;
    layout->committed = true;
    return layout;
}

/* A library defines the types that it lacks as null. */
static bool is_new(const handle_table_t *table, MPI_Datatype handle)
{
    return handle != MPI_DATATYPE_NULL && HANDLE_KEY(handle) != 0 &&
           handle_table_get(table, HANDLE_KEY(handle)) == NULL;
}

static bool enter(handle_table_t *table, MPI_Datatype handle, layout_t *layout)
{
    return layout != NULL && handle_table_put(table, HANDLE_KEY(handle), layout);
}

bool basics_enter(handle_table_t *table)
{
    static strata_basic_t paired[sizeof(pairs) / sizeof(*pairs)];
    const MPI_Datatype markers[] = {(MPI_Datatype)LOWER_MARKER, (MPI_Datatype)UPPER_MARKER};
    bool entered = true;
    for (size_t i = 0; i < sizeof(singles) / sizeof(*singles); i++)
        if (is_new(table, singles[i].handle))
            entered &= enter(table, singles[i].handle, make_leaf(&singles[i]));
    for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++)
        if (is_new(table, pairs[i].handle))
            entered &= enter(table, pairs[i].handle, make_pair(&pairs[i], table, &paired[i]));
    for (int upper = 0; upper < 2; upper++)
        if (is_new(table, markers[upper]))
            entered &= enter(table, markers[upper], make_marker(upper));
    return entered;
}

/* A compiler takes the smallest kind that is enough, and the x87's comes before quadruple. */
static int real_bytes(int size, int precision, int range)
{
    bool is_long_double =
        size == sizeof(long double) && precision <= LDBL_DIG && range <= -LDBL_MIN_10_EXP;
    return is_long_double ? LONG_DOUBLE_BYTES : size;
}

layout_t *basics_make(MPI_Datatype handle, int combiner, int precision, int range)
{
    MPI_Count bytes = 0;
    library.Type_size_x(handle, &bytes);
    int size = (int)bytes;
    strata_basic_t *basic = size > 0 ? malloc(sizeof(*basic)) : NULL;
    if (basic == NULL)
        return NULL;
    if (combiner == MPI_COMBINER_F90_INTEGER)
        *basic = (strata_basic_t)BASIC("f90_integer", handle, SIGNED, true, size, size);
    else if (combiner == MPI_COMBINER_F90_REAL)
        *basic = (strata_basic_t)BASIC("f90_real", handle, FLOATING, true, size,
                                       real_bytes(size, precision, range));
    else if (combiner == MPI_COMBINER_F90_COMPLEX)
        *basic = (strata_basic_t)BASIC("f90_complex", handle, COMPLEX, true, size,
                                       real_bytes(size / 2, precision, range));
    else
        *basic = (strata_basic_t)BASIC("predefined", handle, BYTE, false, size, size);
    layout_t *layout = make_leaf(basic);
    if (layout == NULL)
        free(basic);
    return layout;
}
