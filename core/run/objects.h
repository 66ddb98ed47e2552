/* The table of binaries by which records name addresses. */
#ifndef CORE_OBJECTS_H
#define CORE_OBJECTS_H

#include "core/loader/image.h"

#include <strata/record.h>

enum {
    OBJECTS_NUMBERED_MAX = 4096
};

/* The caller holds the link lock. */
void objects_add(const image_t *image, strata_owner_t owner);

/* STRATA_OWNER_UNKNOWN if it has not been added. */
strata_owner_t objects_owner(const image_t *image);

/* These two are safe in a signal handler. The first knows only what has been added. */
strata_owner_t objects_locate(const void *address, strata_location_t *location);

/* Writes the section that lists the binaries which locations refer to. */
void objects_write(strata_record_t *record);

/* Of the binary with this number in locations; the same in every process that has that binary. */
uint32_t objects_key(uint32_t number);

/* The program's path. */
const char *objects_program(void);

#endif
