/* Asks the provider `datatype` about types whose answers are known. Any MPI error is fatal. */
#include "bridge.h"

#include <float.h>
#include <malloc.h>
#include <string.h>

static const strata_datatypes_t *types;
static _Thread_local size_t allocations;

void *__libc_malloc(size_t size);
__attribute__((weak)) void *__interceptor_malloc(size_t size); /* a sanitizer's */

void *malloc(size_t size)
{
    allocations++;
    return __interceptor_malloc != NULL ? __interceptor_malloc(size) : __libc_malloc(size);
}

/* Commits and frees the type. Runs are "BLOCKS*BYTES@ADDRESS/STRIDE NAME", from MPI_BOTTOM. */
static void expect_runs(MPI_Datatype type, MPI_Count count, bool typed, const char *expected)
{
    char text[512] = "", *end = text;
    strata_run_t runs[8];
    MPI_Type_commit(&type);
    strata_walk_t walk = strata_walk(types->find(type), MPI_BOTTOM, count, typed);
    size_t allocated = allocations, found = types->next(&walk, runs, 8);
    CHECK(allocated > 0 && allocations == allocated && walk.offset == walk.end &&
          !walk.type->disputed);
    for (const strata_run_t *run = runs; run < runs + found; run++)
        end +=
            sprintf(end, "%s%lld*%lld@%ld/%ld%s%s", run > runs ? ", " : "", (long long)run->blocks,
                    (long long)run->bytes, (long)run->address, run->blocks > 1 ? run->stride : 0,
                    typed ? " " : "", typed ? run->basic->name : "");
    if (strcmp(text, expected) != 0)
        fprintf(stderr, "expected: %s\n     got: %s\n", expected, text);
    CHECK(strcmp(text, expected) == 0);
    MPI_Type_free(&type);
}

static MPI_Datatype two(MPI_Datatype first, MPI_Aint place, MPI_Datatype second)
{
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, place},
                           (MPI_Datatype[]){first, second}, &type);
    return type;
}

static void runs_are_compact(void)
{
    MPI_Datatype type, inner;
    MPI_Type_vector(1000000, 2, -3, MPI_DOUBLE, &type);
    expect_runs(type, 1, true, "1000000*16@0/-24 MPI_DOUBLE");
    MPI_Type_create_subarray(2, (int[]){100, 50}, (int[]){10, 5}, (int[]){2, 3}, MPI_ORDER_C,
                             MPI_INT, &type);
    expect_runs(type, 2, false, "10*20@412/200, 10*20@20412/200");
    MPI_Type_create_indexed_block(4, 2, (int[]){0, 5, 10, 15}, MPI_SHORT, &type);
    expect_runs(type, 1, false, "4*4@0/10");
    expect_runs(two(MPI_DOUBLE, 8, MPI_CHAR), 1000, false, "1000*9@0/16");
    expect_runs(two(MPI_INT, 4, MPI_FLOAT), 1000, false, "1*8000@0/0");
    expect_runs(two(MPI_INT, 4, MPI_FLOAT), 1, true, "1*4@0/0 MPI_INT, 1*4@4/0 MPI_FLOAT");
    MPI_Type_dup(MPI_SHORT_INT, &type);
    expect_runs(type, 1, true, "1*2@0/0 MPI_SHORT, 1*4@4/0 MPI_INT");

    MPI_Type_contiguous(1 << 30, MPI_DOUBLE, &inner);
    MPI_Type_vector(3, 1, 2, inner, &type);
    MPI_Type_free(&inner);
    expect_runs(type, 1, true, "3*8589934592@0/17179869184 MPI_DOUBLE");
}

static void bounds_follow_the_family(void)
{
    MPI_Datatype resized, empty, gap;
    MPI_Type_create_resized(MPI_INT, 0, 6, &resized);
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_create_resized(empty, 0, 8, &gap);
#ifdef OPEN_MPI
    expect_runs(two(MPI_INT, 16, gap), 2, false, "2*4@0/8");
    expect_runs(two(resized, 4, MPI_INT), 2, false, "2*8@0/6");
#else
    expect_runs(two(MPI_INT, 16, gap), 2, false, "2*4@0/24");
    expect_runs(two(resized, 4, MPI_INT), 2, false, "1*16@0/0");
    expect_runs(two(MPI_INT, 10, MPI_UB), 2, false, "2*4@0/10");
#endif
    MPI_Type_free(&resized);
    MPI_Type_free(&empty);
    MPI_Type_free(&gap);
}

static void expect_basic(MPI_Datatype type, strata_class_t kind, int significant)
{
    const strata_type_t *layout = types->find(type);
    int size = 0;
    MPI_Aint lb = 0, extent = 0;
    MPI_Type_size(type, &size);
    MPI_Type_get_extent(type, &lb, &extent);
    CHECK(layout->predefined && layout->basic->kind == kind && layout->basic->size == size);
    CHECK(layout->basic->significant == significant && layout->extent == extent);
}

static void basic_types_have_classes(void)
{
    const int long_double = LDBL_MANT_DIG == 64 ? 10 : (int)sizeof(long double);
    expect_basic(MPI_PACKED, STRATA_CLASS_BYTE, 1);
    expect_basic(MPI_WCHAR, STRATA_CLASS_CHARACTER, 4);
    expect_basic(MPI_UINT16_T, STRATA_CLASS_UNSIGNED, 2);
    expect_basic(MPI_INTEGER8, STRATA_CLASS_SIGNED, 8);
    expect_basic(MPI_LOGICAL, STRATA_CLASS_LOGICAL, 4);
    expect_basic(MPI_DOUBLE_COMPLEX, STRATA_CLASS_COMPLEX, 8);
    expect_basic(MPI_LONG_DOUBLE, STRATA_CLASS_FLOATING, long_double);
    expect_basic(MPI_C_LONG_DOUBLE_COMPLEX, STRATA_CLASS_COMPLEX, long_double);
    expect_basic(MPI_LONG_DOUBLE_INT, STRATA_CLASS_PAIR, 0);
    CHECK(types->find(MPI_LONG_DOUBLE_INT)->padded == (long_double == 10));
    CHECK(types->find(MPI_SHORT_INT)->basic->index_offset == 4);

    MPI_Datatype type;
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
    expect_basic(type, STRATA_CLASS_FLOATING, 8);
    MPI_Type_create_f90_integer(9, &type);
    expect_basic(type, STRATA_CLASS_SIGNED, 4);
    MPI_Type_create_f90_complex(10, MPI_UNDEFINED, &type);
    expect_basic(type, STRATA_CLASS_COMPLEX, 8);
}

static void any_handle_may_be_asked_about(void)
{
    const MPI_Datatype wrong[] = {MPI_DATATYPE_NULL, (MPI_Datatype)0, (MPI_Datatype)0x12345678,
                                  (MPI_Datatype)MPI_COMM_WORLD};
    for (int i = 0; i < 4; i++)
        CHECK(types->state(wrong[i]) == STRATA_TYPE_UNKNOWN && types->find(wrong[i]) == NULL);

    MPI_Datatype type, copy;
    MPI_Type_contiguous(3, MPI_INT, &type);
    CHECK(types->state(type) == STRATA_TYPE_UNCOMMITTED && types->find(type) == NULL);
    MPI_Type_commit(&type);
    MPI_Type_dup(type, &copy);
    CHECK(types->state(copy) == STRATA_TYPE_COMMITTED && types->find(copy)->contiguous);
    MPI_Datatype stale[] = {type, copy};
    PMPI_Type_free(&copy);
    MPI_Type_free(&type);
    for (int i = 0; i < 2; i++)
        CHECK(types->state(stale[i]) == STRATA_TYPE_FREED && types->find(stale[i]) == NULL);
}

/* MPICH returns the program's own handle, which one more MPI_Type_free does not end. */
static void contents_are_references(void)
{
    MPI_Datatype inner, outer, returned;
    MPI_Type_vector(2, 1, 2, MPI_INT, &inner);
    MPI_Type_commit(&inner);
    MPI_Type_contiguous(2, inner, &outer);
    MPI_Type_get_contents(outer, 1, 0, 1, (int[1]){0}, (MPI_Aint[1]){0}, &returned);
    CHECK(types->state(returned) == STRATA_TYPE_COMMITTED);
    MPI_Type_free(&returned);
    expect_runs(inner, 1, false, "2*4@0/8");
    MPI_Type_free(&outer);
}

static void a_held_layout_outlives_its_handle(void)
{
    MPI_Datatype type;
    int data[] = {1, 2, 3, 4, 5}, packed[3] = {0};
    MPI_Type_vector(3, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    const strata_type_t *layout = types->find(type);
    types->hold(layout);
    MPI_Type_free(&type);
    MPI_Type_vector(3, 1, 1, MPI_CHAR, &type);
    strata_walk_t walk = strata_walk(layout, data, 1, false);
    CHECK(types->offset_of(&walk, &data[4]) == 8 && types->offset_of(&walk, &data[3]) == -1);
    CHECK(types->pack(&walk, packed, 100) == 12 && packed[1] == 3 && packed[2] == 5);
    types->release(layout);
    MPI_Type_free(&type);
}

static void memory_stays_flat(void)
{
    size_t before = 0;
    for (int i = 0; i < 11000; i++) {
        before = i == 1000 ? mallinfo2().uordblks : before;
        MPI_Datatype type = two(MPI_INT, 8, MPI_DOUBLE);
        MPI_Type_commit(&type);
        MPI_Type_free(&type);
    }
    /* The layouts take over 2 MB in all. MPICH 4.0 itself leaks 0.64 MB in some runs. */
    CHECK(mallinfo2().uordblks < before + 1500000);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    types = bridge_find()->types;
    runs_are_compact();
    bounds_follow_the_family();
    basic_types_have_classes();
    any_handle_may_be_asked_about();
    contents_are_references();
    a_held_layout_outlives_its_handle();
    memory_stays_flat();
    printf("all true\n");
    return MPI_Finalize();
}
