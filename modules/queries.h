/* How a provider asks the MPI library about handles: unseen by the tools below, and with care. */
#ifndef MODULES_QUERIES_H
#define MODULES_QUERIES_H

#include <strata/chain.h>
#include <strata/module.h>
#include <strata/stack.h>

/* For a list of names without MPI_: the members of a structure, and the statements that fill the
 * one called `library` in a function that has `self` and returns a strata_status_t. */
#define QUERY_MEMBER(name) __typeof__(PMPI_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define QUERY_FIND(name)                                                                           \
    library.name = (__typeof__(library.name))strata_function_quiet(self, "MPI_" #name);            \
    if (library.name == NULL)                                                                      \
        return strata_fail(self, NULL, "the MPI library lacks MPI_" #name ", which its mpi.h has");

/* Whether a switch may send the calls that make and free handles past this provider. */
static inline bool chain_has_stacks(void)
{
    return strata_stack_info(1) != NULL;
}

/* As MPICH numbers the kinds of object in a handle. */
typedef enum handle_kind {
    HANDLE_COMM = 1,
    HANDLE_TYPE = 3,
} handle_kind_t;

/* False if the value cannot be a handle of this kind. The null handle may pass. */
static inline bool handle_is_plausible(uintptr_t handle, handle_kind_t kind)
{
#ifdef OPEN_MPI
    (void)kind;
    return handle >= 4096 && handle % sizeof(void *) == 0;
#else
    return (uint32_t)handle >> 30 != 0 && (handle >> 26 & 15) == kind;
#endif
}

#endif
