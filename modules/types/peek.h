/* Reads memory that may not be there. */
#ifndef TYPES_PEEK_H
#define TYPES_PEEK_H

#include <strata/base.h>

/* At most 512 bytes. It takes a system call. */
bool peek(uintptr_t address, void *to, size_t size);

#endif
