/* Reads the table that `strata cc` has left in a binary. It needs the lock. */
#ifndef TYPES_SITE_TABLE_H
#define TYPES_SITE_TABLE_H

#include "binary.h"
#include "layout.h"

#include <strata/site_table.h>

typedef struct listed_site {
    const char *unit, *file;
    unsigned flags;
    int first, last, function_first, function_last;
    const layout_t *layout; /* or NULL */
    uint64_t shape;         /* equal for equal types of any unit */
} listed_site_t;

typedef struct site_table {
    listed_site_t *sites;
    size_t count;
    const char **wrappers;
    size_t wrapper_count;
    char **texts; /* of the sections, which hold the names */
    size_t text_count;
} site_table_t;

/* NULL if it has none. */
const site_table_t *site_table_of(binary_t *binary);

#endif
