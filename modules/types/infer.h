/* Weighs an access against the pointers that the calling code has to the same memory. */
#ifndef TYPES_INFER_H
#define TYPES_INFER_H

#include "compare.h"

/* `misfit` is what the object's own type gives, if it has one. Returns what remains of it, or a
 * misfit with a pointer's type, which the object then gets. An object that is in doubt loses its
 * type. `*work` gets about the microseconds that it takes. */
misfit_t infer(object_t *object, const access_t *access, misfit_t misfit, unsigned *work);

/* Whether a static array that does not fit may be the arena of the program's own allocator. */
bool infer_is_arena(const object_t *object, const access_t *access);

#endif
