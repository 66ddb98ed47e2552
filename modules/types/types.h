/* What the parts of the module `types` that know MPI share. */
#ifndef TYPES_TYPES_H
#define TYPES_TYPES_H

#include <stdatomic.h>
#include <strata/callsites.h>
#include <strata/comm.h>
#include <strata/datatype.h>

/* How much of a buffer could be checked, from the least. */
typedef enum depth {
    CHECKED_NOTHING,
    CHECKED_EXTENT,
    CHECKED_TYPE,
    DEPTHS,
} depth_t;

typedef struct types {
    const strata_callsites_t *callsites;
    const strata_operations_t *operations;
    const strata_datatypes_t *datatypes;
    _Atomic uint64_t buffers[DEPTHS];
} types_t;

extern types_t types;

/* Items of one datatype that a call is about to read or write. */
typedef struct access {
    const char *function;
    const char *role; /* "send buffer" */
    int block;        /* of a call with several, else -1 */
    uintptr_t address;
    MPI_Count count;
    const strata_type_t *type;
    uintptr_t low, high; /* of its data */
} access_t;

/* calls.c */
strata_call_hook_t calls_hook_for(const strata_signature_t *function);

#endif
