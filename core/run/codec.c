/* Compresses with one stream, which is set up once so that saving needs no allocation. */
#include "core/run/codec.h"

#include "core/run/zlib.h"

/* Records are small, and these keep the stream's state near 100 KiB. */
enum {
    WINDOW_BITS = 14,
    MEMORY_LEVEL = 6
};

static z_stream stream;
static zlib_t zlib;

const char *codec_open(void)
{
    const char *problem = zlib_find(&zlib);
    if (problem == NULL &&
        zlib.begin(&stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY,
                   ZLIB_VERSION, (int)sizeof(stream)) != Z_OK)
        return "zlib does not start";
    return problem;
}

record_crc_t codec_crc(void)
{
    return zlib.crc;
}

size_t codec_compress(const unsigned char *in, size_t size, unsigned char *out, size_t capacity)
{
    zlib.reset(&stream);
    stream.next_in = in;
    stream.avail_in = (uInt)size;
    stream.next_out = out;
    stream.avail_out = (uInt)capacity;
    return zlib.run(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
}
