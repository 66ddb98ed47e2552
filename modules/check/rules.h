/* What the standard asks of the arguments of functions that move no data between processes. */
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "local.h"

#pragma GCC visibility push(hidden)

/* `demands` has a letter for each argument, up to the last that needs one:
 *
 *   .  what its type asks for       -  nothing                 !  a pointer that is not NULL
 *   n  not negative                 p  positive                t  a tag
 *   r  a rank of the communicator   m  a committed datatype    h  a pointer to a datatype
 *   k  an attribute's key           l  not negative, and the length of the arrays after it
 *   A  an array     N  of numbers, not negative     P  positive     R  of ranks     T  of datatypes
 *
 * and for a communicator: i intra, e inter, c Cartesian, g graph, d distributed graph. */
typedef struct rule {
    const char *names;
    const char *demands;
    bool (*further)(const strata_call_t *call); /* or NULL; runs if all demands are met */
} rule_t;

const rule_t *rule_for(const strata_signature_t *function);

/* The item of an array argument, whatever its width. */
int64_t argument_item(const strata_call_t *call, int argument, int64_t index);

/* topologies.c */
bool further_cart_create(const strata_call_t *call);
bool further_cart_rank(const strata_call_t *call);
bool further_cart_shift(const strata_call_t *call);
bool further_dims_create(const strata_call_t *call);
bool further_graph_create(const strata_call_t *call);
bool further_dist_graph_create(const strata_call_t *call);

/* groups.c */
bool further_group_ranks(const strata_call_t *call);
bool further_group_ranges(const strata_call_t *call);
bool further_group_translate(const strata_call_t *call);
bool further_comm_create(const strata_call_t *call);
bool further_intercomm_create(const strata_call_t *call);
bool further_window_group(const strata_call_t *call);

/* Both groups must be valid. The ranks that the members of `part` have in `whole`, or NULL. The
 * caller frees them. */
int *group_translate(MPI_Group part, MPI_Group whole, int *count);

#pragma GCC visibility pop

#endif
