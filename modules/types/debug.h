/* The files of a binary, and the one lock around libelf and libdw. */
#ifndef TYPES_DEBUG_H
#define TYPES_DEBUG_H

#include "binary.h"

/* False, with no lock taken, if the thread has too little stack left for libdw. */
bool debug_lock(void);
void debug_unlock(void);

/* All that follows, and all that reads a DIE, needs the lock. */

/* Sets `code` and `separate` to files that are known to match what is loaded. NULL if they have no
 * debug information. */
Dwarf *debug_open(binary_t *binary);

/* Gives back the pages of its files that a search has touched. */
void debug_trim(const binary_t *binary);

#endif
