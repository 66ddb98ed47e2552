/* Loads zlib privately, so that shells and launchers that inherit the preload never do. */
#include "core/run/zlib.h"

#include <dlfcn.h>

const char *zlib_find(zlib_t *zlib)
{
    void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        return dlerror();
    zlib->crc = (__typeof__(zlib->crc))dlsym(library, "crc32");
    zlib->begin = (__typeof__(zlib->begin))dlsym(library, "deflateInit2_");
    zlib->reset = (__typeof__(zlib->reset))dlsym(library, "deflateReset");
    zlib->run = (__typeof__(zlib->run))dlsym(library, "deflate");
    return zlib->crc && zlib->begin && zlib->reset && zlib->run ? NULL : "libz.so.1 is not zlib";
}
