/* Loads zlib privately, so that shells and launchers that inherit the preload never do. */
#include "core/run/codec.h"

#include <dlfcn.h>
#define ZLIB_CONST
#include <zlib.h>

/* Records are small, and these keep the stream's state near 100 KiB. */
enum {
    WINDOW_BITS = 14,
    MEMORY_LEVEL = 6
};

static z_stream stream;
static record_crc_t crc;
static __typeof__(deflate) *run;
static __typeof__(deflateReset) *reset;

const char *codec_open(void)
{
    void *zlib = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
    if (zlib == NULL)
        return dlerror();
    __typeof__(deflateInit2_) *begin = (__typeof__(begin))dlsym(zlib, "deflateInit2_");
    crc = (record_crc_t)dlsym(zlib, "crc32");
    run = (__typeof__(run))dlsym(zlib, "deflate");
    reset = (__typeof__(reset))dlsym(zlib, "deflateReset");
    if (begin == NULL || crc == NULL || run == NULL || reset == NULL ||
        begin(&stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY,
              ZLIB_VERSION, (int)sizeof(stream)) != Z_OK)
        return "zlib does not start";
    return NULL;
}

record_crc_t codec_crc(void)
{
    return crc;
}

size_t codec_compress(const unsigned char *in, size_t size, unsigned char *out, size_t capacity)
{
    reset(&stream);
    stream.next_in = in;
    stream.avail_in = (uInt)size;
    stream.next_out = out;
    stream.avail_out = (uInt)capacity;
    return run(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
}
