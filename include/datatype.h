/* PnMPI's interface to the module `datatype`: an iterator over the runs of basic types in a buffer.
 * Modules that were built for PnMPI step through these structures themselves, so their layout is
 * fixed. docs/pnmpi-modules.md is the guide; new modules use <strata/datatype.h>. */
#ifndef STRATA_PNMPI_DATATYPE_H
#define STRATA_PNMPI_DATATYPE_H

#include <mpi.h>
#include <stddef.h>

#define PNMPI_MODULE_DATATYPE "datatype-tracking"

typedef struct PNMPIMOD_Datatype_storage_d *PNMPIMOD_Datatype_storage_p;

/* From byte `start`, `repeat` blocks that lie `step` bytes apart, each of `block` times `dt`. */
typedef struct PNMPIMOD_Datatype_entry_d {
    MPI_Aint start;
    int block, repeat, step;
    PNMPIMOD_Datatype_storage_p dt;
} PNMPIMOD_Datatype_entry_t;

/* A leaf has `count` elements of `homogeneous` bytes. Otherwise that is 0, and `list` has `count`
 * entries. */
typedef struct PNMPIMOD_Datatype_storage_d {
    int count, depth;
    int size, realsize; /* with gaps, and without */
    int homogeneous, usage, native;
    MPI_Datatype mpi_dt, store_dt;
    PNMPIMOD_Datatype_entry_t *list;
} PNMPIMOD_Datatype_storage_t;

typedef struct PNMPIMOD_Datatype_stack_d {
    int i, j, b; /* the entry, its repetition, and the place in the block */
    char *buf, *startbuf, *blockbuf;
    PNMPIMOD_Datatype_storage_p dt;
} PNMPIMOD_Datatype_stack_t;

typedef struct PNMPIMOD_Datatype_Parameters_d {
    int level;
    PNMPIMOD_Datatype_storage_p top;
    PNMPIMOD_Datatype_stack_t *stack;
} PNMPIMOD_Datatype_Parameters_t;

/* The services "getDatatypeReference" ("pimp"), "delDatatypeReference" ("p") and "getDatatypeSize"
 * ("mp"). They return 0 or a negative PNMPI_status_t. An iterator always has a run: one of no
 * elements if there is no data, or if it could not be opened. */
typedef int (*PNMPIMOD_Datatype_getReference_t)(const void *buffer, int count, MPI_Datatype type,
                                                PNMPIMOD_Datatype_Parameters_t *iterator);
typedef int (*PNMPIMOD_Datatype_delReference_t)(PNMPIMOD_Datatype_Parameters_t *iterator);
typedef int (*PNMPIMOD_Datatype_getSize_t)(MPI_Datatype type, int *bytes);

/* Goes from the frame at `level` down to the first leaf below it. */
static inline void pnmpimod_datatype_descend(PNMPIMOD_Datatype_Parameters_t *iterator)
{
    PNMPIMOD_Datatype_stack_t *frame = &iterator->stack[iterator->level];
    for (; frame->dt->list != NULL; frame++, iterator->level++) {
        const PNMPIMOD_Datatype_entry_t *entry = &frame->dt->list[frame->i];
        frame->blockbuf = frame->startbuf + entry->start + (MPI_Aint)frame->j * entry->step;
        frame->buf = frame->blockbuf + (MPI_Aint)frame->b * entry->dt->size;
        frame[1].i = frame[1].j = frame[1].b = 0;
        frame[1].buf = frame[1].startbuf = frame[1].blockbuf = frame->buf;
        frame[1].dt = entry->dt;
    }
}

/* Returns 1 if there is no further run. */
static inline int pnmpimod_datatype_advance(PNMPIMOD_Datatype_Parameters_t *iterator)
{
    while (--iterator->level >= 0) {
        PNMPIMOD_Datatype_stack_t *frame = &iterator->stack[iterator->level];
        const PNMPIMOD_Datatype_entry_t *entry = &frame->dt->list[frame->i];
        frame->b = (frame->b + 1) % entry->block;
        if (frame->b == 0)
            frame->j = (frame->j + 1) % entry->repeat;
        if (frame->b != 0 || frame->j != 0 || ++frame->i < frame->dt->count) {
            pnmpimod_datatype_descend(iterator);
            return 0;
        }
    }
    return 1;
}

/* Statements, with or without a semicolon. The second gives the current run, and then advances. */
#define PNMPIMOD_Datatype_nextItem(iterator, done)                                                 \
    {                                                                                              \
        *(done) = pnmpimod_datatype_advance(iterator);                                             \
    }
#define PNMPIMOD_Datatype_getItem(iterator, address, type, length, element_size, last)             \
    {                                                                                              \
        const PNMPIMOD_Datatype_stack_t *pnmpimod_leaf = &(iterator)->stack[(iterator)->level];    \
        *(address) = pnmpimod_leaf->buf;                                                           \
        *(type) = pnmpimod_leaf->dt->mpi_dt;                                                       \
        *(length) = pnmpimod_leaf->dt->count;                                                      \
        *(element_size) = pnmpimod_leaf->dt->homogeneous;                                          \
        PNMPIMOD_Datatype_nextItem(iterator, last)                                                 \
    }

#endif
