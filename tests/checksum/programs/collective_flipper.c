/* A module that damages the result of every collective: it flips one bit of one block, on each
 * rank or on $FLIP_RANK, and notes the call in ./flips.RANK. Put it below `checksum`. */
#include <stdio.h>
#include <stdlib.h>
#include <strata/comm.h>
#include <strata/datatype.h>

static const strata_datatypes_t *datatypes;
static FILE *ledger;
static int turn;

static unsigned events_for(const strata_signature_t *function)
{
    bool moves = function->kind >= STRATA_KIND_BCAST && function->kind <= STRATA_KIND_EXSCAN;
    return moves ? STRATA_EVENT_COMPLETED : 0;
}

static bool flip_block(const strata_buffer_t *room, int block)
{
    const strata_type_t *type = datatypes->find(strata_block_type(room, block));
    MPI_Count count = strata_block_count(room, block), place = room->start + block * room->count;
    if (type == NULL || count * type->size == 0)
        return false;
    if (room->displacements.items != NULL)
        place = strata_integer(room->displacements, block);
    const char *start = (char *)room->address + place * (room->types != NULL ? 1 : type->extent);
    strata_walk_t walk = strata_walk(type, start, count, false);
    strata_run_t run;
    walk.offset = (count - 1) * type->size;
    datatypes->next(&walk, &run, 1);
    *run.address ^= 1;
    return true;
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    (void)event, (void)call, (void)storage;
    const strata_description_t *description = &operation->description;
    const strata_buffer_t *room = &description->receive;
    bool neighbors = operation->function->traits & STRATA_TRAIT_NEIGHBOR;
    if (ledger == NULL || operation->outcome != STRATA_OUTCOME_DONE || room->in_place)
        return;
    turn++;
    for (int i = 0; i < room->blocks; i++) {
        int block = (turn + i) % room->blocks;
        if (neighbors && description->communicator->sources[block] == MPI_PROC_NULL)
            continue;
        if (flip_block(room, block)) {
            fprintf(ledger, "%s\n", operation->function->name);
            return;
        }
    }
}

static void flipper_start(void)
{
    char name[32];
    const char *only = getenv("FLIP_RANK");
    snprintf(name, sizeof(name), "flips.%d", strata_world_rank());
    if (only == NULL || strtol(only, NULL, 10) == strata_world_rank())
        ledger = fopen(name, "w");
}

static strata_status_t flipper_open(strata_instance_t *self, const void *config)
{
    (void)config;
    const strata_observer_t observer = {sizeof(observer), .events_for = events_for,
                                        .notify = notify};
    const strata_operations_t *operations;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &datatypes);
    return status == STRATA_OK ? operations->observe(self, &observer, NULL) : status;
}

STRATA_MODULE(collective_flipper, .needs = "operations datatype comm", .open = flipper_open,
              .start = flipper_start);
