/* Each rank writes the frames that its part wrote, through the writer and the codec that a job
 * uses. Only the file is another: it grows in memory, and is written at once. */
#include "bench/simulator/node.h"

#include "bench/simulator/rewrite.h"
#include "core/run/codec.h"
#include "record/packer.h"
#include "tool/report/base/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CAPACITY = 1 << 20 /* of a payload */
};

typedef struct file {
    unsigned char *bytes;
    size_t size, capacity;
    map_t commons; /* the keys that it has */
    uint64_t job;
    record_codec_t codec;
} file_t;

static unsigned char plain[CAPACITY], packed[RECORD_HEADER_SIZE + CAPACITY];

/* Appends the packed frame, unless `offset` says where it goes. */
static void put_packed(file_t *file, size_t size, off_t *offset)
{
    if (*offset < 0) {
        *offset = (off_t)file->size;
        file->size += size;
    }
    if (file->size > file->capacity)
        file->bytes = heap_resize(file->bytes, file->capacity = 2 * file->size);
    memcpy(file->bytes + *offset, packed, size);
}

static bool share(void *context, uint64_t key, const unsigned char *bytes, size_t size)
{
    file_t *file = context;
    bool added;
    map_get(&file->commons, &key, sizeof(key), 0, &added);
    if (added)
        put_packed(file, record_pack_common(packed, file->job, key, bytes, size, &file->codec),
                   &(off_t){-1});
    return true;
}

static bool play_frame(file_t *file, const player_t *player, const recorded_frame_t *frame,
                       record_slots_t *slots)
{
    bool dying = (frame->header.flags & RECORD_ZLIB) == 0 && frame->process.state > RECORD_RUNNING;
    file->job = frame->header.job;
    file->codec = (record_codec_t){codec_crc(), dying ? NULL : codec_compress};
    strata_record_t record = record_begin(plain, sizeof(plain));
    record.share = share;
    record.share_context = file;
    if (!rewrite_frame(player, frame, &record))
        return false;

    record_header_t header = {.kind = frame->header.kind,
                              .job = file->job,
                              .process = layout_random(player->layout, player->rank, TOPIC_PROCESS),
                              .sequence = frame->header.sequence,
                              .payload = (uint32_t)record.used};
    record_pack(packed, &header, plain, &file->codec);
    off_t end = -1;
    off_t *offset = header.kind == RECORD_SLOT ? record_take_slot(slots, &header, CAPACITY) : &end;
    put_packed(file, record_frame_seal(packed, &header, file->codec.crc), offset);
    return true;
}

/* The ranks take turns, as those of a real node roughly do. */
static bool play_node(file_t *file, const layout_t *layout, uint32_t node,
                      const recording_t *recording)
{
    record_slots_t *slots = heap_zeroed(layout->per_node * sizeof(*slots));
    bool sound = true, more = true;
    for (size_t turn = 0; more && sound; turn++) {
        more = false;
        player_t player;
        for (uint32_t seat = 0; sound && layout_player(layout, node, seat, &player); seat++) {
            const part_t *part = &recording->parts[player.part];
            if (turn < part->count)
                sound = play_frame(file, &player, &part->frames[turn], &slots[seat]);
            more |= turn + 1 < part->count;
        }
    }
    free(slots);
    return sound;
}

static const char *save(const file_t *file, const char *path)
{
    FILE *stream = fopen(path, "wx");
    if (stream == NULL)
        return strerror(errno);
    bool written = fwrite(file->bytes, 1, file->size, stream) == file->size;
    return fclose(stream) == 0 && written ? NULL : strerror(errno);
}

const char *node_write(const char *directory, const layout_t *layout, uint32_t node,
                       const recording_t *recording)
{
    char host[HOST_SIZE];
    uint64_t identity = rewrite_node(layout, node, host);
    char *path = heap_format("%s/" RECORD_NODE_PREFIX "%s-%016" PRIx64 RECORD_SUFFIX, directory,
                             host, identity);
    file_t file = {0};
    const char *problem = play_node(&file, layout, node, recording)
                              ? save(&file, path)
                              : "a recorded section has a layout that the simulator does not know";
    map_free(&file.commons);
    free(file.bytes);
    free(path);
    return problem;
}
