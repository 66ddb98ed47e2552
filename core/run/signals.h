/* Notices the signals that end a process, and takes none from the program or its MPI. */
#ifndef CORE_SIGNALS_H
#define CORE_SIGNALS_H

/* Adds hooks, which the caller applies. */
void signals_watch(void);

#endif
