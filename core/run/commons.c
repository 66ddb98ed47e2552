/* A process refers only to a record that it has written whole, or has read back whole and sound. So
 * a writer that is stopped or killed halfway holds up nobody: the next one writes the record again.
 */
#include "core/run/commons.h"

#include "core/run/codec.h"
#include "core/run/node_file.h"
#include "core/run/world.h"
#include "record/packer.h"

#include <endian.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

enum {
    WINDOW = 16 << 10,
    SIGHTINGS = 1024, /* one that is forgotten costs a second copy */
    WAYS = 4,
    LOOK_BACK = 1 << 20, /* anything older is of an earlier launch */
    LOOK_AHEAD = 64 << 20,
    LAST_LOOK_AHEAD = 1 << 20,
    /* A process adds this much, and twice the size of the record at hand. So a section that keeps
     * changing does not make the file grow with time. */
    ALLOWANCE = 32 << 10,
};

typedef struct sighting {
    uint64_t key;
    off_t offset; /* of its frame, or SOUND */
} sighting_t;

#define SOUND ((off_t)-1)

static atomic_flag busy = ATOMIC_FLAG_INIT;
static sighting_t sightings[SIGHTINGS];
static unsigned char window[WINDOW];
static off_t searched; /* headers that start before this have been seen */
static size_t spent;

void commons_open(void)
{
    searched = MAX(node_file_size() - LOOK_BACK, 0);
}

/* The key's entry, or the one that it should take. */
static sighting_t *sighting_of(uint64_t key)
{
    sighting_t *set = &sightings[key % (SIGHTINGS / WAYS) * WAYS];
    for (size_t i = 0; i < WAYS; i++)
        if (set[i].key == key || set[i].key == 0)
            return &set[i];
    for (size_t i = 0; i < WAYS; i++)
        if (set[i].offset != SOUND)
            return &set[i];
    return &set[(key >> 32) % WAYS];
}

static uint64_t field(const unsigned char *header, size_t at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, header + at, size);
    return le64toh(value);
}

static bool is_common_header(const unsigned char *header)
{
    return field(header, RECORD_AT_FORMAT, 2) == RECORD_FORMAT &&
           header[RECORD_AT_KIND] == RECORD_COMMON &&
           codec_crc()(0, header, RECORD_AT_HEADER_CRC) == field(header, RECORD_AT_HEADER_CRC, 4);
}

/* Frames cannot be followed by their lengths, since any of them may have been cut short. The latest
 * copy of a record is the one to try: its writer may have found the others unsound. */
static void search(off_t limit)
{
    for (off_t end = searched + limit; searched < end;) {
        size_t size = node_file_peek(window, WINDOW, searched);
        if (size < RECORD_HEADER_SIZE)
            return;
        const unsigned char *last = window + size - RECORD_HEADER_SIZE;
        for (const unsigned char *at = window; at <= last; at++) {
            at = memmem(at, (size_t)(window + size - at), RECORD_MAGIC, strlen(RECORD_MAGIC));
            if (at == NULL || at > last)
                break;
            if (!is_common_header(at))
                continue;
            uint64_t key = field(at, RECORD_AT_PROCESS, 8);
            sighting_t *sighting = sighting_of(key);
            if (sighting->key != key || sighting->offset != SOUND)
                *sighting = (sighting_t){key, searched + (at - window)};
        }
        searched += last - window + 1;
        if (size < WINDOW)
            return;
    }
}

static bool is_whole(off_t offset, size_t payload)
{
    unsigned char header[RECORD_HEADER_SIZE];
    if (node_file_peek(header, sizeof(header), offset) != sizeof(header) ||
        !is_common_header(header) || field(header, RECORD_AT_PAYLOAD, 4) != payload)
        return false;
    unsigned long crc = 0;
    offset += RECORD_HEADER_SIZE;
    for (uint64_t left = field(header, RECORD_AT_BODY, 4); left > 0;) {
        size_t size = node_file_peek(window, MIN(left, (uint64_t)WINDOW), offset);
        if (size == 0)
            return false;
        crc = codec_crc()(crc, window, (unsigned)size);
        offset += (off_t)size;
        left -= size;
    }
    return crc == field(header, RECORD_AT_BODY_CRC, 4);
}

static bool is_in_file(uint64_t key, size_t size)
{
    sighting_t *sighting = sighting_of(key);
    if (sighting->key != key || (sighting->offset != SOUND && !is_whole(sighting->offset, size)))
        return false;
    sighting->offset = SOUND;
    return true;
}

static bool add(uint64_t key, const unsigned char *bytes, size_t size, const commons_room_t *room)
{
    if (spent > ALLOWANCE + 2 * size)
        return false;
    record_codec_t codec = {codec_crc(), room->dying ? NULL : codec_compress};
    size_t length = record_pack_common(room->frame, world_launch()->job, key, bytes, size, &codec);
    /* Ranks often come here together, so the last look is just before the write. */
    search(LAST_LOOK_AHEAD);
    if (is_in_file(key, size))
        return true;
    spent += size;
    if (node_file_append(room->frame, length) != 0)
        return false;
    *sighting_of(key) = (sighting_t){key, SOUND};
    return true;
}

bool commons_share(void *context, uint64_t key, const unsigned char *bytes, size_t size)
{
    const commons_room_t *room = context;
    if (size > RECORD_COMMON_LIMIT || atomic_flag_test_and_set(&busy))
        return false;
    bool held = is_in_file(key, size);
    if (!held) {
        search(room->dying ? LAST_LOOK_AHEAD : LOOK_AHEAD);
        held = is_in_file(key, size) || add(key, bytes, size, room);
    }
    atomic_flag_clear(&busy);
    return held;
}
