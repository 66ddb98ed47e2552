/* The process's memory as the kernel lists it, in /proc/self/maps. */
#ifndef STRATA_MAPS_H
#define STRATA_MAPS_H

#include <strata/base.h>

STRATA_BEGIN_DECLS

typedef struct strata_mapping {
    uintptr_t start, end;
    bool executable;
    bool shared;
    uint64_t offset; /* in the file */
    uint64_t device, inode;
    const char *path; /* NULL if no file is mapped; it lasts for the visit */
} strata_mapping_t;

/* Visits the mappings in the order of their addresses, while `visit` returns true. False if the
 * list cannot be opened. Safe in a signal handler, and takes 8 KiB of its stack. */
STRATA_API bool strata_maps_each(bool (*visit)(const strata_mapping_t *mapping, void *context),
                                 void *context);

/* The absolute path of the file that is mapped at an address, for the caller to free; or NULL. The
 * loader has no name for the program, and keeps relative ones. */
STRATA_API char *strata_maps_path(uintptr_t address);

STRATA_END_DECLS

#endif
