/* Decides whether an access suits the object that it lies in, and reports it if not. */
#ifndef TYPES_JUDGE_H
#define TYPES_JUDGE_H

#include "object.h"
#include "types.h"

/* `object` is what object_find gave for `anchor`. Unless `bounded`, the access may have a good
 * reason to leave it, and that is only a warning. */
depth_t judge(const object_t *object, uintptr_t anchor, const access_t *access, bool bounded);

#endif
