/* Private copies of shared objects, which the loader takes for different ones. They are real files
 * that last until exit, as tools open their callers' files to read symbols. */
#ifndef CORE_COPY_H
#define CORE_COPY_H

#include "patcher/elf_file.h"

#include <limits.h>

/* Both return a path that stays valid, or NULL with errno set. */

const char *copy_write(const char *name, const void *bytes, size_t size);

/* Writes the file as it is in memory, changed so that it shares no variable with its original. */
const char *copy_instance(const char *name, elf_file_t *file);

/* Removes this process's copies. Those of a killed process go when the next one makes a copy. */
void copy_remove_all(void);

#endif
