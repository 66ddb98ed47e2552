/* Uses the zlib that was linked into the program. */
#include "core/run/zlib.h"

/* A chain of plain tools is linked without it. */
#pragma weak crc32
#pragma weak deflateInit2_
#pragma weak deflateReset
#pragma weak deflate

const char *zlib_find(zlib_t *zlib)
{
    *zlib = (zlib_t){crc32, deflateInit2_, deflateReset, deflate};
    return zlib->crc && zlib->run ? NULL : "the program was prelinked with no module that records";
}
