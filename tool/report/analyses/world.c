/* Gathers a job's size, programs, tools and times. */
#include "tool/report/analyses/world.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static program_t *program_of(world_t *world, const char *path)
{
    program_t *program = map_get(&world->programs, &path, sizeof(path), sizeof(*program), NULL);
    program->path = path;
    return program;
}

/* Merges all but the sets. */
static void merge_facts(world_t *into, const world_t *from)
{
    bool first = into->processes == 0;
    if (from->processes == 0)
        return;
    into->processes += from->processes;
    into->size = MAX(into->size, from->size);
    into->spawned |= from->spawned;
    into->started_ns = first ? from->started_ns : MIN(into->started_ns, from->started_ns);
    into->saved_ns = MAX(into->saved_ns, from->saved_ns);
    into->elapsed_ns = MAX(into->elapsed_ns, from->elapsed_ns);
    /* Any name beats the empty one of a process that had not got far. */
    if (first || strcmp(from->mpi, into->mpi) > 0)
        into->mpi = from->mpi;
    if (first || from->chain_rank < into->chain_rank) {
        free(into->chain);
        into->chain = heap_copy(from->chain, from->chain_length * sizeof(chain_entry_t));
        into->chain_length = from->chain_length;
        into->chain_rank = from->chain_rank;
    }
}

void world_add(world_t *world, const process_t *process)
{
    const record_process_t *record = &process->record;
    merge_facts(world, &(world_t){.processes = 1,
                                  .size = (uint32_t)record->size,
                                  .spawned = record->spawned != 0,
                                  .started_ns = record->started_ns,
                                  .saved_ns = record->saved_ns,
                                  .elapsed_ns = record->elapsed_ns,
                                  .mpi = record->mpi,
                                  .chain = process->chain,
                                  .chain_length = process->chain_length,
                                  .chain_rank = process->rank});
    world->nodes = 1;
    ranks_add(&world->present, process->rank);
    ranks_add(&program_of(world, record->program)->ranks, process->rank);
}

void world_merge(world_t *into, const world_t *from)
{
    merge_facts(into, from);
    into->nodes += from->nodes;
    ranks_merge(&into->present, &from->present);
    for (size_t i = 0; i < from->programs.count; i++) {
        const program_t *program = map_at(&from->programs, i);
        ranks_merge(&program_of(into, program->path)->ranks, &program->ranks);
    }
}

static void archive_program(archive_t *archive, void *item, void *world)
{
    program_t *program = item;
    archive_name(archive, &program->path);
    archive_ranks(archive, &program->ranks);
    if (!archive->reading)
        return;
    ranks_merge(&program_of(world, program->path)->ranks, &program->ranks);
    ranks_free(&program->ranks);
}

static void archive_layer(archive_t *archive, void *item, void *context)
{
    chain_entry_t *entry = item;
    (void)context;
    archive_name(archive, &entry->name);
    archive_name(archive, &entry->stack);
}

void world_archive(archive_t *archive, void *state)
{
    world_t *world = state;
    ARCHIVE_NUMBER(archive, world->processes);
    archive_ranks(archive, &world->present);
    ARCHIVE_BELOW(archive, world->size, (uint64_t)INT32_MAX + 1);
    ARCHIVE_NUMBER(archive, world->nodes);
    ARCHIVE_NUMBER(archive, world->spawned);
    ARCHIVE_NUMBER(archive, world->started_ns);
    ARCHIVE_NUMBER(archive, world->saved_ns);
    ARCHIVE_NUMBER(archive, world->elapsed_ns);
    archive_text(archive, &world->mpi);
    archive_map(archive, &world->programs, sizeof(program_t), archive_program, NULL, world);
    ARCHIVE_ARRAY(archive, world->chain, world->chain_length, archive_layer, NULL);
    archive_rank(archive, &world->chain_rank);
    archive_require(archive, world->processes == 0 || (world->mpi && world->programs.count > 0));
}

void world_free(world_t *world)
{
    for (size_t i = 0; i < world->programs.count; i++)
        ranks_free(&((program_t *)map_at(&world->programs, i))->ranks);
    map_free(&world->programs);
    ranks_free(&world->present);
    free(world->chain);
}

uint32_t world_size(const world_t *world)
{
    const ranks_t *present = &world->present;
    if (world->size > 0)
        return world->size;
    return present->count > 0 ? present->ranges[present->count - 1].last + 1 : 0;
}

bool world_has_module(const world_t *world, const char *name)
{
    for (size_t i = 0; i < world->chain_length; i++)
        if (strcmp(world->chain[i].name, name) == 0)
            return true;
    return false;
}

static int compare_programs(const void *left, const void *right)
{
    const program_t *a = *(const program_t *const *)left, *b = *(const program_t *const *)right;
    int order = ORDER(ranks_first(&a->ranks), ranks_first(&b->ranks));
    return order != 0 ? order : strcmp(a->path, b->path);
}

const program_t **world_programs(const world_t *world)
{
    return map_sorted(&world->programs, compare_programs);
}
