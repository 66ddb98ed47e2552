/* Notices the ways in which a process ends without a signal. */
#ifndef CORE_EXITS_H
#define CORE_EXITS_H

/* Adds hooks, which the caller applies. */
void exits_watch(void);

#endif
