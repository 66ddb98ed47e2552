/* The type that an allocation site gives its blocks. */
#ifndef TYPES_SITES_H
#define TYPES_SITES_H

#include "object.h"

/* Sets the type of a heap block, if its site has one. */
void sites_type(object_t *object, bool proving);

#endif
