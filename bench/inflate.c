/* Usage: inflate all|standing FILE... Reads node files, decompresses their frames and does nothing
 * else: the least that a report could cost. With `standing`, it passes over the snapshots that
 * later ones have replaced. Prints the number of frames that it unpacked, and their bytes. */
#include "record/format.h"

#include <endian.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    SEATS = 1 << 12, /* more than the processes of a node */
};

static unsigned char file[1 << 28], payload[RECORD_PAYLOAD_LIMIT];
static z_stream stream;
static unsigned long frames, bytes;

static uint32_t field(const unsigned char *frame, size_t at)
{
    uint32_t value;
    memcpy(&value, frame + at, sizeof(value));
    return le32toh(value);
}

static void unpack(unsigned char *frame)
{
    frames++;
    bytes += field(frame, RECORD_AT_PAYLOAD);
    if ((frame[RECORD_AT_FLAGS] & RECORD_ZLIB) == 0)
        return;
    inflateReset(&stream);
    stream.next_in = frame + RECORD_HEADER_SIZE;
    stream.avail_in = field(frame, RECORD_AT_STORED);
    stream.next_out = payload;
    stream.avail_out = sizeof(payload);
    if (inflate(&stream, Z_FINISH) != Z_STREAM_END)
        exit(1);
}

static void keep_latest(unsigned char **seats, unsigned char *frame)
{
    uint32_t seat = field(frame, RECORD_AT_PROCESS) % SEATS;
    while (seats[seat] != NULL &&
           memcmp(seats[seat] + RECORD_AT_PROCESS, frame + RECORD_AT_PROCESS, 8) != 0)
        seat = (seat + 1) % SEATS;
    if (seats[seat] == NULL ||
        field(seats[seat], RECORD_AT_SEQUENCE) < field(frame, RECORD_AT_SEQUENCE))
        seats[seat] = frame;
}

static void unpack_file(size_t size, bool all)
{
    unsigned char *seats[SEATS] = {0};
    for (unsigned char *frame = file; frame + RECORD_HEADER_SIZE <= file + size;
         frame += RECORD_HEADER_SIZE + field(frame, RECORD_AT_BODY)) {
        unsigned kind = frame[RECORD_AT_KIND];
        if (all || (kind != RECORD_SNAPSHOT && kind != RECORD_SLOT))
            unpack(frame);
        else
            keep_latest(seats, frame);
    }
    for (size_t i = 0; !all && i < SEATS; i++)
        if (seats[i] != NULL)
            unpack(seats[i]);
}

int main(int argc, char **argv)
{
    if (argc < 3 || inflateInit(&stream) != Z_OK)
        return 2;
    for (int i = 2; i < argc; i++) {
        int fd = open(argv[i], O_RDONLY);
        ssize_t size = fd >= 0 ? read(fd, file, sizeof(file)) : -1;
        if (size < 0 || size == sizeof(file) || close(fd) != 0)
            return 1;
        unpack_file((size_t)size, strcmp(argv[1], "all") == 0);
    }
    printf("%lu %lu\n", frames, bytes);
    return 0;
}
