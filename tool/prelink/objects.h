/* Makes the object files that go into the program. */
#ifndef PRELINK_OBJECTS_H
#define PRELINK_OBJECTS_H

#include "tool/prelink/names.h"

/* Links a whole archive, or an object, into a new object file that has the `imports` too. Returns
 * NULL, and the linker's words in `problem`, if it cannot. */
const char *objects_combine(work_t *work, const char *archive, config_names_t imports,
                            const char **problem);

/* Reads the layers and Strata's own parts. */
void objects_read(prelink_t *link);

/* The layers, the core and the Fortran bindings, renamed, as words for the link command. */
config_names_t objects_write(prelink_t *link);

#endif
