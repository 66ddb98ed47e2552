/* Watches the forks of LLVM's and Intel's OpenMP runtime. */
#ifndef STACKS_OMPT_H
#define STACKS_OMPT_H

#include <stdbool.h>

/* False if the program came with no such runtime. */
bool ompt_watch(void);

#endif
