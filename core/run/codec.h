/* Checksums and compression for frames. */
#ifndef CORE_CODEC_H
#define CORE_CODEC_H

#include "record/writer.h"

/* Returns NULL, or why there is none. */
const char *codec_open(void);

/* Safe in a signal handler. */
record_crc_t codec_crc(void);

/* Returns the compressed size, or 0 if it does not fit. Allocates nothing. One thread at a time. */
size_t codec_compress(const unsigned char *in, size_t size, unsigned char *out, size_t capacity);

#endif
