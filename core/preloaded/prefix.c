/* Finds the installation from the library's own path, so that it may be moved. */
#include "core/preloaded/prefix.h"

#include "core/loader/image.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Defined where the core is linked into a program, whose path says nothing. */
extern const char strata_prefix[] __attribute__((weak));

const char *prefix_find(void)
{
    static char prefix[PATH_MAX];
    image_t self;
    if (prefix[0] != '\0' || !image_of_address(&__ehdr_start, &self))
        return prefix;
    if (self.position == 0 && getenv("STRATA_PREFIX") != NULL)
        return getenv("STRATA_PREFIX");
    if (self.position == 0)
        return strata_prefix != NULL ? strata_prefix : "";
    /* The library lies in PREFIX/lib. */
    if (realpath(self.path, prefix) == NULL)
        prefix[0] = '\0';
    for (int level = 0; level < 2 && strrchr(prefix, '/') != NULL; level++)
        *strrchr(prefix, '/') = '\0';
    return prefix;
}
