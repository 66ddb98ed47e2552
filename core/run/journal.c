/* Turns payloads into frames in the node's file. */
#include "core/run/journal.h"

#include "core/chain/message.h"
#include "core/chain/modules.h"
#include "core/run/codec.h"
#include "core/run/commons.h"
#include "core/run/identity.h"
#include "core/run/node_file.h"
#include "core/run/objects.h"
#include "core/run/world.h"
#include "record/directory.h"
#include "record/packer.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 1 << 20, /* of address space: pages that are never written cost nothing */
    LAST_WAIT_STEPS = 2000,
    LAST_WAIT_NS = 1000 * 1000,
};

/* Room for a header and a body. One is never freed, as a signal handler may be using it. */
typedef struct buffer {
    size_t capacity; /* of the body */
    unsigned char frame[];
} buffer_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char directory[PATH_MAX];
static bool agreed; /* the directory's name was chosen among the ranks */
static _Atomic pid_t writer;
static uint64_t run, process;
static _Atomic uint32_t sequence;
static record_slots_t slots;
static buffer_t *plain, *packed;
static buffer_t *_Atomic reserve, *_Atomic spare; /* the same two for journal_write_last */

static buffer_t *new_buffer(size_t capacity)
{
    buffer_t *buffer =
        mmap(NULL, sizeof(*buffer) + RECORD_HEADER_SIZE + capacity, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (buffer == MAP_FAILED)
        return NULL;
    buffer->capacity = capacity;
    return buffer;
}

static bool grow_buffers(void)
{
    size_t capacity = plain == NULL ? FIRST_CAPACITY : 4 * plain->capacity;
    if (capacity > RECORD_PAYLOAD_LIMIT)
        return false;
    buffer_t *grown[] = {new_buffer(capacity), new_buffer(capacity), new_buffer(capacity),
                         new_buffer(capacity)};
    if (grown[0] == NULL || grown[1] == NULL || grown[2] == NULL || grown[3] == NULL)
        return false;
    plain = grown[0];
    packed = grown[1];
    spare = grown[2]; /* first, so that it is never the smaller */
    reserve = grown[3];
    return true;
}

static const char *requested_directory(void)
{
    const char *name = getenv("STRATA_OUT");
    return name != NULL && name[0] != '\0' ? name : NULL;
}

bool journal_is_requested(void)
{
    return requested_directory() != NULL && strcmp(requested_directory(), "none") != 0;
}

/* The text is the same on every rank, so that it is printed once. */
static void warn_of(const char *problem)
{
    static bool warned;
    if (!warned)
        message_warn("cannot record in %s: %s; the job goes on, but its report will be incomplete",
                     agreed ? "the working directory" : directory, problem);
    warned = true;
}

static const char *open_directory(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    agreed = !journal_is_requested();
    int error = agreed ? run_directory_agree(objects_program(), world_launch(), directory)
                       : run_directory_create(requested_directory(), directory);
    if (error == 0 && !grow_buffers())
        error = ENOMEM;
    const char *problem = error == 0 ? codec_open() : strerror(error);
    if (problem != NULL)
        return problem;
    run = identity_of_run(directory);
    gethostname(host, sizeof(host) - 1);
    error = node_file_open(directory, host, launch_node());
    return error != 0 ? strerror(error) : NULL;
}

static void open_once(void)
{
    if (requested_directory() != NULL ? !journal_is_requested() : !modules_need_records())
        return;
    const char *problem = open_directory();
    if (problem != NULL) {
        warn_of(problem);
        return;
    }
    /* A process that calls exec keeps its ID and its start, but not its time. */
    const uint64_t traits[] = {(uint64_t)getpid(), strata_now_ns()};
    process = launch_hash(world_launch()->launcher, traits, sizeof(traits));
    commons_open();
    writer = getpid();
    if (agreed && world_launch()->rank <= 0)
        message_note("recording in %s", directory);
}

bool journal_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
    return journal_is_open();
}

bool journal_is_open(void)
{
    return writer != 0 && writer == getpid();
}

uint64_t journal_run(void)
{
    return run;
}

/* The ranks may also have met as `strata run`, on a disk that this node has to itself. */
void journal_release(void)
{
    static atomic_flag released = ATOMIC_FLAG_INIT;
    bool met = agreed || (journal_is_open() && world_launch()->local_rank == 0);
    if (met && !atomic_flag_test_and_set(&released))
        run_directory_release(directory, world_launch());
}

/* The number comes first, so that a frame with a higher one never holds older news. */
static record_header_t fill(buffer_t *buffer, record_kind_t kind, journal_content_t content,
                            const void *context, bool dying)
{
    record_header_t header = {
        .kind = kind, .job = world_launch()->job, .process = process, .sequence = ++sequence};
    strata_record_t record = record_begin(buffer->frame + RECORD_HEADER_SIZE, buffer->capacity);
    commons_room_t room = {dying ? spare->frame : packed->frame, dying};
    record.share = commons_share;
    record.share_context = &room;
    content(&record, context);
    header.flags = record.truncated ? RECORD_TRUNCATED : 0;
    header.body = header.stored = header.payload = (uint32_t)record.used;
    return header;
}

void journal_write(record_kind_t kind, journal_content_t content, const void *context)
{
    if (!journal_is_open())
        return;
    pthread_mutex_lock(&lock);
    record_header_t header = fill(plain, kind, content, context, false);
    /* Growing early leaves a dying process room for what it has gathered since. */
    while (((header.flags & RECORD_TRUNCATED) || header.payload > plain->capacity / 2) &&
           grow_buffers())
        header = fill(plain, kind, content, context, false);

    record_pack(packed->frame, &header, plain->frame + RECORD_HEADER_SIZE,
                &(record_codec_t){codec_crc(), codec_compress});
    off_t *slot = kind == RECORD_SLOT ? record_take_slot(&slots, &header, packed->capacity) : NULL;
    size_t size = record_frame_seal(packed->frame, &header, codec_crc());
    int error = slot != NULL ? node_file_place(packed->frame, size, slot)
                             : node_file_append(packed->frame, size);
    /* Which of the two a full disk gives depends on how much of a frame still fitted. */
    if (error != 0)
        warn_of(error == ENOSPC || error == EFBIG || error == EDQUOT ? "there is no room"
                                                                     : strerror(error));
    pthread_mutex_unlock(&lock);
}

void journal_write_last(journal_content_t content, const void *context)
{
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    if (!journal_is_open())
        return;
    /* Another thread is dying too. Its snapshot will do, if the process lives to see it written. */
    for (int step = 0; atomic_flag_test_and_set(&busy); step++) {
        if (step == LAST_WAIT_STEPS)
            return;
        nanosleep(&(struct timespec){.tv_nsec = LAST_WAIT_NS}, NULL);
    }
    buffer_t *buffer = reserve;
    record_header_t header = fill(buffer, RECORD_SNAPSHOT, content, context, true);
    node_file_append(buffer->frame, record_frame_seal(buffer->frame, &header, codec_crc()));
    atomic_flag_clear(&busy);
}
