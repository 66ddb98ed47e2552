/* The steps in the life of an operation, each told to the modules that follow it. */
#ifndef OPERATIONS_EVENTS_H
#define OPERATIONS_EVENTS_H

#include "call.h"
#include "registry.h"

/* Makes the record that of the operation which the call is about to create. */
void operation_create(record_t *record, call_t *call);

void operation_starting(record_t *record, call_t *call);

/* `error` is the result of the call that was to start it. */
void operation_started(record_t *record, call_t *call, int error);

/* The library says that it is over. Harmless if that is no news. `status` may be NULL. */
void operation_finished(record_t *record, call_t *call, int error, MPI_Status *status);

/* The program will never learn how it ends. Harmless if it is not active. */
void operation_abandon(record_t *record, call_t *call);

void operation_release(record_t *record, call_t *call);

#endif
