/* Where calls go: a table of functions for each choice, and what the provider asks of the library.
 */
#ifndef SWITCH_ROUTES_H
#define SWITCH_ROUTES_H

#include "modules/whole_mpi.h"

#include <stdatomic.h>
#include <strata/switch.h>

#pragma GCC visibility push(hidden)

/* The top of a stack, or the rest of the current one, by strata_function_id. */
typedef const strata_function_t *route_t;

/* A rule's choice plus one. */
typedef unsigned choice_t;

enum {
    CHOICE_NONE = 0,
    CHOICE_LIMIT = 4096, /* a line of the configuration holds fewer words */
};

extern _Atomic route_t routes[CHOICE_LIMIT + 1]; /* the last leads to function_misses */
extern strata_switch_rule_t rule;

/* By the numbers that the generated wrappers use. The names end with NULL. */
extern const char *const function_names[];
extern long function_ids[];
extern const strata_function_t function_misses[]; /* each finds the choice, and makes the call */

#define LIBRARY_CALLS(X)                                                                           \
    X(Comm_get_name)                                                                               \
    X(Comm_rank)                                                                                   \
    X(Comm_remote_size)                                                                            \
    X(Comm_size)                                                                                   \
    X(Comm_test_inter)                                                                             \
    X(Error_class)                                                                                 \
    X(Grequest_complete)                                                                           \
    X(Grequest_start)                                                                              \
    X(Request_free)                                                                                \
    X(Request_get_status)

typedef struct library {
#define MEMBER(name) __typeof__(PMPI_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    LIBRARY_CALLS(MEMBER)
#undef MEMBER
    atomic_bool started;
} library_t;

extern library_t library;

#pragma GCC visibility pop

static inline route_t route_of(choice_t choice)
{
    return atomic_load_explicit(&routes[choice], memory_order_relaxed);
}

static inline choice_t choice_from_rule(int choice)
{
    return choice >= 0 && (size_t)choice < rule.stacks.count ? (choice_t)choice + 1 : CHOICE_NONE;
}

#endif
