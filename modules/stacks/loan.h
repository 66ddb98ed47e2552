/* Borrows signals that the program does not use, for as long as one sample takes. */
#ifndef STACKS_LOAN_H
#define STACKS_LOAN_H

#include <signal.h>
#include <stdint.h>

typedef void (*loan_handler_t)(int number, void *context);

/* A signal that is not among `blocked`, where bit 0 is for signal 1, and now leads to the handler;
 * or 0. It must be sent by a timer or queued, and the handler must always be the same. */
int loan_take(uint64_t blocked, loan_handler_t handler);

/* Leaves no handler installed, and no signal pending that could do harm. */
void loan_return_all(void);

#endif
