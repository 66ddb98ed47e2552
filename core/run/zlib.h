/* The functions of zlib that the core uses. */
#ifndef CORE_ZLIB_H
#define CORE_ZLIB_H

#define ZLIB_CONST
#include <zlib.h>

typedef struct zlib {
    __typeof__(crc32) *crc;
    __typeof__(deflateInit2_) *begin;
    __typeof__(deflateReset) *reset;
    __typeof__(deflate) *run;
} zlib_t;

/* Returns NULL, or why there is none. */
const char *zlib_find(zlib_t *zlib);

#endif
