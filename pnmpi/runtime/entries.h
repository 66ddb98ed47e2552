/* The chain as PnMPI numbers it. */
#ifndef PNMPI_RUNTIME_ENTRIES_H
#define PNMPI_RUNTIME_ENTRIES_H

#include "pnmpi/runtime/runtime.h"

#include <strata/stack.h>

/* A service or a global. Offers are never changed or removed, so they are read without a lock. */
typedef struct offer {
    const struct offer *older;
    bool is_global;
    char name[PNMPI_SERVICE_NAMELEN + 1];
    char signature[PNMPI_SERVICE_SIGLEN + 1];
    union {
        PNMPI_Service_descriptor_t service;
        PNMPI_Global_descriptor_t global;
    };
} offer_t;

/* The file's lines come first. One entry then stands for the end of the file, which is the handle
 * of an empty last stack. The layers that have no line of their own follow. */
typedef struct entry {
    const strata_layer_info_t *layer; /* NULL unless it is a module */
    const strata_stack_info_t *line;  /* NULL unless it is a `stack` line */
    size_t stack;
    size_t start;      /* the position of the layer where a call to this handle starts */
    pnmpi_row_t below; /* NULL until all layers are loaded */
    const char *name;
    const offer_t *offers;
} entry_t;

/* NULL past the last. */
entry_t *entries_at(int handle);

/* The same, but NULL also for the end of the file. */
entry_t *entries_get(int handle);

/* The handle of the layer at this position. */
int entries_handle_of(size_t position);

/* The routes of a call that has passed all of this stack's layers. */
pnmpi_row_t entries_end_of(size_t stack);

/* Makes the rows. It fails if there is no memory. */
bool entries_link(void);

#endif
