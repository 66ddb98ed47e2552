/* The steps of a process's life with MPI, each of which leaves a snapshot. */
#ifndef CORE_LIFE_H
#define CORE_LIFE_H

#include <stdbool.h>

/* Around the library's MPI_Init or MPI_Init_thread (`world`), or its MPI_Session_init. */
void life_starting(void);
void life_started(bool world);

/* After its MPI_Finalize or MPI_Session_finalize. */
void life_finished(void);

/* Whether the next of those leaves nothing open. */
bool life_is_last(void);

/* The program has called MPI_Abort from this return address. */
void life_note_abort(const void *caller);

/* Around the library's MPI_Abort, which may refuse and return. */
void life_aborting(int code);
void life_resumed(void);

#endif
