/* Finds a binary by the kernel's list of mappings, when the loader's may be locked. */
#ifndef CORE_MAPPED_H
#define CORE_MAPPED_H

#include "core/loader/image.h"

/* The image that has code at the address. One thread at a time may call it, also in a signal
 * handler, and the image's path is valid until the next call. */
bool mapped_image(uintptr_t address, image_t *image);

#endif
