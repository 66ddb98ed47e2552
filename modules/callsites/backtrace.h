/* The return addresses on the calling thread's stack. */
#ifndef CALLSITES_BACKTRACE_H
#define CALLSITES_BACKTRACE_H

/* Like backtrace(3): fills `frames` from the innermost outwards, and returns how many it found. */
int backtrace_take(void **frames, int capacity);

#endif
