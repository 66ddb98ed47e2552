/* Tells from a binary itself whose it is. */
#ifndef CORE_OWNER_H
#define CORE_OWNER_H

#include "core/loader/image.h"

#include <strata/record.h>

/* Layers count as the application's here: only the chain knows them. */
strata_owner_t owner_of(const image_t *image);

/* Whether it holds this very core. */
bool owner_is_strata(const image_t *image);

/* Whether a binary that is searched before this core holds another. */
bool owner_has_earlier_core(void);

/* An MPI's C library. */
bool owner_is_library(const image_t *image);

/* An MPI's Fortran bindings, which call its C functions for the program and for themselves. */
bool owner_is_fortran_binding(const image_t *image);

/* Its C++ or Java bindings, which call the C functions as any program does. */
bool owner_is_plain_binding(const image_t *image);

/* Whether a function of this name is a wrapper or a binding, even if it lies in the program. */
strata_owner_t owner_of_function(const char *symbol);

#endif
