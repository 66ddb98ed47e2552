/* Reads the types that `strata cc` has given a binary's allocation sites. It needs the lock. */
#ifndef TYPES_SITE_TABLE_H
#define TYPES_SITE_TABLE_H

#include "layout.h"
#include "scope.h"

typedef struct site_type {
    const layout_t *layout; /* or NULL */
    bool exact;
    bool repeats;    /* the whole block is known to be an array of it */
    bool has_cookie; /* the site is a new[] */
} site_type_t;

/* False if the table has no type for this call. */
bool site_table_find(scope_t *scope, site_type_t *type);

#endif
