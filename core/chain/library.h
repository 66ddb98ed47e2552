/* The MPI library that the program uses. */
#ifndef CORE_LIBRARY_H
#define CORE_LIBRARY_H

#include "core/entry/function.h"
#include "core/loader/image.h"

/* Looks for it among the loaded binaries. The rest needs a success of this. */
bool library_find(void);

/* "mpich", "openmpi" or "unknown". */
const char *library_family(void);

/* The library's own C function, or NULL if it has none. Fortran functions are known here only if
 * their bindings are part of the program. */
strata_function_t library_function(int function);

const image_t *library_image(void);

/* Open MPI's MPI_COMM_WORLD. */
uintptr_t library_open_mpi_world(void);

#endif
