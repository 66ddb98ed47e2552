/* Makes a running thread stand still and show its registers. */
#ifndef STACKS_SUMMONS_H
#define STACKS_SUMMONS_H

#include <strata/base.h>
#include <sys/types.h>
#include <ucontext.h>

/* Starts a round, in which these threads are known by their indices. */
void summons_begin(const pid_t *threads, size_t count);

/* Asks a thread to stop when it next runs, unless that has been done. It is never woken for it,
 * unless the summons is `urgent`. False if it blocks every signal that is free. */
bool summons_send(size_t index, bool urgent);

/* The context of a thread that stands still, else NULL. */
const ucontext_t *summons_answer(size_t index);

/* Lets it go on. False if it had lost patience and gone already. */
bool summons_release(size_t index);

/* Sleeps until a thread answers, but not for long. */
void summons_wait(void);

/* Releases all, and leaves no signal pending and no handler installed. */
void summons_end(void);

#endif
