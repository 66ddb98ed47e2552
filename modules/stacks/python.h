/* The Python frames of a thread, if the process is CPython. */
#ifndef STACKS_PYTHON_H
#define STACKS_PYTHON_H

#include <strata/peril.h>
#include <sys/types.h>

bool python_is_interpreter(const strata_binary_t *binary);

/* Copies the thread's lines of a traceback as `faulthandler` prints them, innermost first. Returns
 * their size with the NUL, or 0. */
size_t python_traceback(pid_t thread, char *text, size_t capacity);

#endif
