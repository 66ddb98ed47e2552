/* Loads shared objects, and acts between their relocation and their constructors. */
#ifndef CORE_EARLY_H
#define CORE_EARLY_H

#include <stddef.h>

/* Loads the files for good, as one local group in which symbols are searched in this order. Calls
 * `prepare` before any of their code runs, under the loader's lock. Returns NULL, or the reason for
 * failing. One thread at a time. */
const char *early_load(const char *const *paths, size_t count, void (*prepare)(void));

/* Loads an empty library for good, which then satisfies any DT_NEEDED of this name. */
void early_stand_in(const char *soname);

#endif
