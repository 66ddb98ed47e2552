/* The plain facts of one MPI_COMM_WORLD. */
#ifndef TOOL_REPORT_ANALYSES_WORLD_H
#define TOOL_REPORT_ANALYSES_WORLD_H

#include "tool/report/archive/archive.h"
#include "tool/report/reader/process.h"

typedef struct program {
    const char *path;
    ranks_t ranks;
} program_t;

typedef struct world {
    uint64_t processes;
    ranks_t present;
    uint32_t size; /* 0 if no process knew it */
    uint64_t nodes;
    bool spawned;
    uint64_t started_ns; /* the earliest and the latest, by clocks that may differ */
    uint64_t saved_ns;
    uint64_t elapsed_ns; /* the longest */
    const char *mpi;
    map_t programs;       /* of program_t */
    chain_entry_t *chain; /* that of `chain_rank`, the lowest */
    size_t chain_length;
    uint32_t chain_rank;
} world_t;

void world_add(world_t *world, const process_t *process);
void world_merge(world_t *into, const world_t *from);
void world_archive(archive_t *archive, void *world);
void world_free(world_t *world);

/* The size, or the least that it can be. */
uint32_t world_size(const world_t *world);

bool world_has_module(const world_t *world, const char *name);

/* In order of their first ranks. The caller frees the array. */
const program_t **world_programs(const world_t *world);

#endif
