/* Brings Fortran calls into the chain. They go to the MPI's own binding, which translates their
 * arguments, and enter the chain where it calls the C function. */
#ifndef CORE_FORTRAN_H
#define CORE_FORTRAN_H

#include "core/entry/function.h"
#include "core/loader/image.h"

/* Links a Fortran entry point. False if nothing defines it. */
bool fortran_link(int function);

/* Where the layers that wrap it in Fortran send it on; NULL if nothing defines it. */
strata_function_t fortran_bottom(int function);

/* Sends a binding's calls of C functions through the gates. */
void fortran_adopt_binding(const image_t *image);

/* Sends a program's calls of the spellings that we do not export, such as mpi_send, to ours. */
void fortran_adopt_caller(const image_t *image);

#endif
