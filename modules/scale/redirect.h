/* For an executable that defines __sanitizer_cov_trace_pc itself, and so calls it directly. */
#ifndef SCALE_REDIRECT_H
#define SCALE_REDIRECT_H

#include <link.h>
#include <strata/base.h>

/* The function's address by the executable's symbol table, or 0. */
uintptr_t redirect_find(const struct dl_phdr_info *program);

/* Has all calls of it counted on their way there. False if the code cannot be changed. */
bool redirect_calls(const struct dl_phdr_info *program, uintptr_t function);

#endif
