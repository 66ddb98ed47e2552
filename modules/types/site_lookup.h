/* Finds a call in the table of `strata cc`, by its line. It needs the lock. */
#ifndef TYPES_SITE_LOOKUP_H
#define TYPES_SITE_LOOKUP_H

#include "scope.h"
#include "site_table.h"

typedef struct site_type {
    const layout_t *layout; /* or NULL */
    unsigned flags;         /* STRATA_SITE_* */
} site_type_t;

site_type_t site_lookup(scope_t *scope);

#endif
