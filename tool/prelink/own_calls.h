/* Tells the calls that a tool makes for itself from those that it forwards. */
#ifndef PRELINK_OWN_CALLS_H
#define PRELINK_OWN_CALLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct own_call {
    const char *import;   /* PMPI_X, or another name for it */
    const char *function; /* MPI_X */
    const char *detour;   /* another import of the object's */
} own_call_t;

/* Turns the object file's own calls of each import into calls of its detour. A call is forwarded,
 * and stays, if it lies in the wrapper of that function.
 */
bool own_calls_redirect(const char *object, const own_call_t *calls, size_t count);

#endif
