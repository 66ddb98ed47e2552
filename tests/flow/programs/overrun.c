/* Preloaded, its memcpy writes eight bytes too many, once, when it fills a whole block of a strided
 * receive. It does so only where OVERRUN is set. */
#include "tags.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *memcpy(void *to, const void *from, size_t bytes)
{
    static const char zeros[BLOCK + 8];
    static int spent;
    const char *target = to, *source = from;
    if (bytes == BLOCK && !spent && memcmp(target, zeros, BLOCK + 8) == 0 &&
        memcmp(source + BLOCK, zeros, 8) != 0 && target[-1] == 0 && getenv("OVERRUN") != NULL) {
        spent = 1;
        bytes += 8;
    }
    return memmove(to, from, bytes);
}
