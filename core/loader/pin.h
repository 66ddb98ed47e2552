/* Keeps binaries from being unloaded. */
#ifndef CORE_PIN_H
#define CORE_PIN_H

#include "core/loader/image.h"

/* Visits images that are whole and cannot be unloaded meanwhile, so that they may be changed. */
void pin_visit(image_visitor_t visitor, void *context);

/* With `global`, also makes its symbols visible to all. */
void pin_for_good(const image_t *image, bool global);

#endif
