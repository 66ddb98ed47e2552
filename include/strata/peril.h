/* For a module that looks at a process which is stuck or dying. Its threads may be anywhere, so all
 * of this but strata_peril_watch takes no lock, never calls malloc, and is safe in a handler. */
#ifndef STRATA_PERIL_H
#define STRATA_PERIL_H

#include <strata/record.h>

STRATA_BEGIN_DECLS

typedef struct strata_peril {
    /* The calling thread is ending the process: by a signal, MPI_Abort, a fatal error of MPI's or
     * an early exit. Otherwise the end is only likely: another rank of the node is dying, or the
     * program is about to handle SIGTERM. */
    bool fatal;
    const void *context;     /* the ucontext_t of the signal that is being handled, or NULL */
    const void *instruction; /* where the signal that is the first cause struck, or NULL */
} strata_peril_t;

/* Returns whether the module has more to save now. The launcher will not wait long. */
typedef bool (*strata_peril_handler_t)(const strata_peril_t *peril);

/* Has the handler called when the process is in peril, once all else is saved. Call it in `open`.
 */
STRATA_API strata_status_t strata_peril_watch(strata_peril_handler_t handler);

/* Copies memory that may not be there, and returns how many bytes from its start it got. */
STRATA_API size_t strata_peek(void *into, uintptr_t from, size_t size);

/* Runs code that follows pointers which may be bad, such as an unwinder, and returns false if a
 * fault has ended it. The code must hold no lock there. Faults are caught from the start of
 * MPI_Init on, in a process that records. */
STRATA_API bool strata_attempt(void (*work)(void *argument), void *argument);

typedef struct strata_binary {
    uintptr_t base;  /* what the loader added to its addresses */
    uintptr_t start; /* of its segments */
    uintptr_t end;
    uintptr_t unwind_index; /* its .eh_frame_hdr, or 0 */
    strata_owner_t owner;
    bool is_program;
    const char *path; /* lives until exit */
} strata_binary_t;

/* Finds the binary that holds an address now, even one that is still being loaded. It makes system
 * calls, and knows nothing of wrappers that lie within the program. */
STRATA_API bool strata_binary_find(uintptr_t address, strata_binary_t *binary);

/* Its number in locations. Numbers are given out as they are asked for, so ranks that ask only for
 * what they save have more records in common. */
STRATA_API uint32_t strata_binary_number(const strata_binary_t *binary);

STRATA_END_DECLS

#endif
