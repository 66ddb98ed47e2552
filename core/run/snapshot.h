/* What this process says of itself in each snapshot. */
#ifndef CORE_SNAPSHOT_H
#define CORE_SNAPSHOT_H

#include "record/writer.h"

/* How a process ended. */
typedef struct ending {
    record_state_t state;
    int code;
    const void *where; /* or NULL */
    int function;      /* the MPI call at `where`, or NO_FUNCTION */
} ending_t;

/* Gathers what never changes. MPI is about to be initialised. */
void snapshot_prepare(void);

/* The node's file has just been written, so its time shows the file server's clock. */
void snapshot_compare_clocks(void);

/* MPI is up, or has been finalised. */
void snapshot_set_running(void);
void snapshot_set_finalized(void);
bool snapshot_is_finalized(void);

/* The first ending stands, as the cause of any that follow, until it is taken back. Returns whether
 * this was the first. Safe in a signal handler. */
bool snapshot_set_ending(ending_t ending);
void snapshot_clear_ending(void);

/* A journal_content_t. The context is non-NULL if another process of the node is dying. */
void snapshot_write(strata_record_t *record, const void *alerted);

/* Another, with only the sections of some modules. The context is their names, ended by NULL. */
void snapshot_write_part(strata_record_t *record, const void *names);

#endif
