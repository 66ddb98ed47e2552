/* A module that holds every walk against what MPI_Pack has just made, and says how many it did. */
#include "check.h"

#include <strata/datatype.h>
#include <strata/operations.h>
#include <string.h>

static const strata_datatypes_t *types;
static _Thread_local uint64_t chance = 1;
static _Atomic int compared, disputed, learnt;

/* Resumes after every few runs, over a random part of the message. */
static void check_runs(strata_walk_t walk, const char *packed, bool whole)
{
    strata_run_t runs[5];
    MPI_Count elements = 0, items = walk.end / walk.type->size;
    if (!whole) {
        walk.offset = between(&chance, 0, (int)walk.end);
        walk.end = between(&chance, (int)walk.offset, (int)walk.end);
    }
    MPI_Count offset = walk.offset;
    for (size_t n = 0; (n = types->next(&walk, runs, (size_t)between(&chance, 1, 5))) > 0;) {
        for (const strata_run_t *run = runs; run < runs + n; run++) {
            CHECK(run->offset == offset && run->bytes > 0 && run->blocks > 0);
            CHECK((run->basic != NULL) == walk.typed);
            for (MPI_Count i = 0; i < run->blocks; i++, offset += run->bytes)
                CHECK(!memcmp(run->address + i * run->stride, packed + offset, (size_t)run->bytes));
            if (walk.typed && whole) {
                CHECK(run->bytes % run->basic->size == 0 && run->basic->kind != STRATA_CLASS_PAIR);
                elements += run->blocks * run->bytes / run->basic->size;
            }
        }
        CHECK(walk.offset == offset);
    }
    CHECK(offset == walk.end);
    CHECK(!walk.typed || !whole || elements == items * walk.type->elements);
}

/* A byte that is sent twice is found at its first place. */
static void check_offsets(const strata_walk_t *walk)
{
    strata_walk_t at = *walk;
    strata_run_t run, found;
    at.offset = between(&chance, 0, (int)walk->end - 1);
    CHECK(types->next(&at, &run, 1) == 1);
    at.offset = types->offset_of(walk, run.address);
    CHECK(at.offset >= 0 && at.offset <= run.offset);
    CHECK(types->next(&at, &found, 1) == 1 && found.address == run.address);
    CHECK(types->offset_of(walk, &run) == -1);
}

static void check_copies(const strata_walk_t *walk, const char *packed)
{
    char *copy = malloc((size_t)walk->end + 64), *start = NULL;
    strata_walk_t part = *walk;
    while (types->pack(&part, copy + part.offset, between(&chance, 1, 64)) > 0)
        continue;
    CHECK(part.offset == walk->end && !memcmp(copy, packed, (size_t)walk->end));

    memset(copy, 0, (size_t)walk->end);
    part = *walk;
    CHECK(types->unpack(&part, copy, walk->end + 1) == walk->end);
    check_runs(*walk, copy, true);
    part = *walk;
    CHECK(types->unpack(&part, packed, walk->end) == walk->end);
    check_runs(*walk, packed, true);

    if (strata_type_span(walk->type, walk->buffer, walk->end / walk->type->size, &start))
        CHECK(!memcmp(start, packed, (size_t)walk->end));
    free(copy);
}

/* A library may move long doubles as numbers, without their padding. */
static void copy_padding(strata_walk_t walk, char *packed)
{
    strata_run_t run;
    for (walk.typed = true; types->next(&walk, &run, 1) > 0;) {
        int unit = run.basic->size / (run.basic->kind == STRATA_CLASS_COMPLEX ? 2 : 1);
        for (MPI_Count i = 0; i < run.blocks * run.bytes; i++)
            if (i % unit >= run.basic->significant)
                packed[run.offset + i] = run.address[i / run.bytes * run.stride + i % run.bytes];
    }
}

static int on_pack(strata_call_t *call, const strata_link_t *next)
{
    const strata_argument_t *arguments = call->arguments;
    MPI_Datatype handle = STRATA_ARGUMENT_AS(MPI_Datatype, arguments[2]);
    const strata_type_t *type = types->find(handle);
    CHECK(strata_call_proceed(call, next) == MPI_SUCCESS);
    learnt += type == NULL;
    type = type != NULL ? type : types->learn(handle);
    CHECK(type != NULL);
    if (type->disputed) {
        disputed++;
        return MPI_SUCCESS;
    }

    char *packed = STRATA_ARGUMENT_AS(char *, arguments[3]);
    strata_walk_t walk =
        strata_walk(type, STRATA_ARGUMENT_AS(const void *, arguments[0]), arguments[1], false);
    CHECK(walk.end == *STRATA_ARGUMENT_AS(const int *, arguments[5]));
    if (type->padded)
        copy_padding(walk, packed);
    for (int round = 0; round < 8 && walk.end > 0; round++) {
        walk.typed = round % 2 != 0;
        check_runs(walk, packed, round < 2);
        check_offsets(&walk);
    }
    if (walk.end > 0)
        check_copies(&walk, packed);
    compared++;
    return MPI_SUCCESS;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    return strcmp(function->name, "MPI_Pack") == 0 ? on_pack : NULL;
}

static void packcheck_close(void)
{
    printf("compared %d, disputed %d, learnt %d\n", compared, disputed, learnt);
}

static strata_status_t packcheck_open(strata_instance_t *self, const void *config)
{
    const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    const strata_operations_t *operations = NULL;
    (void)config;
    CHECK(strata_datatypes_subscribe(self, &types) == STRATA_OK);
    CHECK(strata_operations_subscribe(self, &operations) == STRATA_OK);
    return operations->observe(self, &observer, NULL);
}

STRATA_MODULE(packcheck, .needs = "datatype operations", .open = packcheck_open,
              .close = packcheck_close);
