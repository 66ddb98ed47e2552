/* Adds a section that is not loaded to an object file, a library or a program. */
#ifndef TOOL_CC_SECTION_H
#define TOOL_CC_SECTION_H

#include <stddef.h>

/* Returns NULL, or why the file was left as it is. */
const char *section_append(const char *path, const char *name, const void *bytes, size_t size);

#endif
