/* Weighs an access against the pointers that the calling code has to the same memory. */
#ifndef TYPES_INFER_H
#define TYPES_INFER_H

#include "compare.h"

/* `misfit` is what the object's own type gives, if it has one. Returns what remains of it, or a
 * misfit with a pointer's type, which the object then gets. An object that is in doubt loses its
 * type. */
misfit_t infer(object_t *object, const access_t *access, misfit_t misfit);

#endif
