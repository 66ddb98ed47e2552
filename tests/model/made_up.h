/* Writes the records of made-up jobs: a loop round one call, with a phase for each step. */
#ifndef TESTS_MODEL_MADE_UP_H
#define TESTS_MODEL_MADE_UP_H

#include "tests/report/fixture.h"

#define NUMBERS(record, ...)                                                                       \
    write_numbers(record, (const uint64_t[]){__VA_ARGS__},                                         \
                  sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

#define MILLISECOND (SECOND / 1000)

enum {
    STEPS = 30,
    RANKS_PER_NODE = 100,
};

/* The milliseconds that a rank computes in a step, from 1. */
typedef double (*workload_t)(uint32_t rank, uint32_t step);

static struct {
    workload_t workload;
    workload_t lost;  /* the milliseconds without a core, or NULL */
    workload_t extra; /* those before a further call in each step; ranks with 0 do not make it */
    uint64_t (*clock_lead)(uint32_t node); /* or NULL */
    const char *call;                      /* at the head of the loop, unless MPI_Barrier */
    bool by_time;                          /* the windows are cut so, and not by MPI_Pcontrol */
    uint32_t rank, node;
    uint32_t loner; /* unless 0, the rank that ends with a call of its own */
    size_t damage;  /* bytes of the section to overwrite */
} made_up;

static inline void write_numbers(strata_record_t *record, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strata_record_number(record, numbers[i]);
}

static inline void write_graph(strata_record_t *record)
{
    record_section_begin(record, "paths", 1, 2);
    NUMBERS(record, 0, 1, 1, APPLICATION, 0x40, 2, 0);
    strata_record_string(record, made_up.call != NULL ? made_up.call : "MPI_Barrier");
    NUMBERS(record, 2, 1, 0);
    strata_record_string(record, "MPI_Send");
    NUMBERS(record, 0, 1, 2, 1, 1, 1, 2);
    record_section_end(record);
}

static inline void write_sections(strata_record_t *record)
{
    const uint64_t step_time = 100 * MILLISECOND, end = (STEPS + 1) * step_time;
    write_graph(record);
    record_section_begin(record, "model", 1, 1);
    size_t begin = record->used;
    uint64_t lead = made_up.clock_lead != NULL ? made_up.clock_lead(made_up.node) : 0;
    NUMBERS(record, 0, 0, 80 * MILLISECOND, LONG_AGO + lead, made_up.by_time ? 0 : STEPS);
    NUMBERS(record, 1, 0, end, end, end, STEPS, 0, 0, 0, STEPS + 1);
    for (uint64_t step = 0; step <= STEPS; step++)
        NUMBERS(record, step > 0 && made_up.by_time ? 3 : step > 0, 0, step * step_time, step, step,
                0, 0, 0);
    for (uint32_t step = 1; step <= STEPS; step++) {
        uint64_t own = (uint64_t)(made_up.workload(made_up.rank, step) * MILLISECOND);
        uint64_t lost =
            made_up.lost != NULL ? (uint64_t)(made_up.lost(made_up.rank, step) * MILLISECOND) : 0;
        NUMBERS(record, 1, step, 0, lost, 0, 0, lost, 0, 1, own, step * step_time, step, step, 0);
        own =
            made_up.extra != NULL ? (uint64_t)(made_up.extra(made_up.rank, step) * MILLISECOND) : 0;
        if (own > 0)
            NUMBERS(record, 2, step, 0, 0, 0, 0, 0, 0, 1, own, step * step_time, step, step, 0);
    }
    if (made_up.loner != 0 && made_up.rank == made_up.loner)
        NUMBERS(record, 2, STEPS, 0, 0, 0, 0, 0, 0, 1, 1000, end - 1000, STEPS, 1, 0);
    NUMBERS(record, 0, 1);
    for (size_t i = 0; i < made_up.damage; i++)
        record->bytes[begin + random_below(record->used - begin)] = (uint8_t)random_below(256);
    record_section_end(record);
}

/* Ranks that differ by `spacing` follow each other. */
static inline void make_job(uint32_t size, uint32_t spacing, workload_t workload)
{
    empty_directory();
    made_up.workload = workload;
    for (uint32_t i = 0; i < size; i++) {
        char file[64];
        made_up.rank = (uint32_t)((uint64_t)i * spacing % size);
        actor_t one = actor(made_up.rank, size);
        snprintf(file, sizeof(file), "node-%u.strata", i / RANKS_PER_NODE);
        one.file = file;
        one.flags = 0;
        made_up.node = i / RANKS_PER_NODE;
        one.record.node = one.record.launcher = i / RANKS_PER_NODE + 1;
        one.more_sections = write_sections;
        save(one);
    }
}

static inline double uniform(void)
{
    return (random_below(1000000000) + 0.5) / 1e9;
}

static inline double even(uint32_t rank, uint32_t step)
{
    (void)rank, (void)step;
    return 10 + 2 * uniform();
}

/* Makes the JSON report, for at(). */
static inline void analyse(void)
{
    json_decref(fixture.json);
    fixture.json = json_loads(report_with("--json"), JSON_REJECT_DUPLICATES, NULL);
    assert_int_equal(fixture.status, 0);
    assert_non_null(fixture.json);
}

#endif
