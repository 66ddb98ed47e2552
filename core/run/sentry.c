/* Each rank holds a robust mutex in memory that the node's ranks share, and waits for that of the
 * next. The kernel releases it before it frees the dead rank's memory, and only after that does the
 * launcher see its sockets close. So the larger the rank, the longer the start. */
#include "core/run/sentry.h"

#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/snapshot.h"
#include "core/run/world.h"
#include "record/scratch.h"
#include "record/side_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <strata/module.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FOLDER "/dev/shm"

enum {
    WAIT_SECONDS = 1,
    ARRIVAL_STEP_US = 20000,
    LAUNCHER_STEPS = 1000,
    LAUNCHER_STEP_US = 500,
};

typedef struct post {
    pthread_mutex_t held;
    uint32_t rank;
    _Atomic bool manned;
} post_t;

typedef struct ring {
    _Atomic uint32_t arrived;
    post_t posts[];
} ring_t;

static side_thread_t sentry;
static char path[PATH_MAX];
static _Atomic bool closed;
static uint32_t size;
static post_t *_Atomic own;
static _Atomic pid_t member; /* a forked child is none */
static _Atomic uint64_t outlived;

/* The file is removed as soon as it may be. A later job removes one that was left even so. */
static ring_t *join_ring(const launch_t *launch)
{
    size_t bytes = sizeof(ring_t) + size * sizeof(post_t);
    struct stat file;
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return NULL;
    bool usable = fstat(fd, &file) == 0 && file.st_uid == geteuid() &&
                  posix_fallocate(fd, 0, (off_t)bytes) == 0;
    ring_t *ring =
        usable ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    if (ring == MAP_FAILED || ++ring->arrived == size || closed)
        unlink(path);
    if (launch->local_rank == 0)
        scratch_sweep(FOLDER);
    return ring != MAP_FAILED ? ring : NULL;
}

static bool take_post(post_t *post)
{
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    bool taken =
        pthread_mutex_init(&post->held, &kind) == 0 && pthread_mutex_lock(&post->held) == 0;
    pthread_mutexattr_destroy(&kind);
    post->rank = (uint32_t)strata_world_rank();
    post->manned = taken;
    own = post;
    return taken;
}

/* The launcher does not sleep while it kills its ranks. If it sleeps and this one lives, it has not
 * begun. */
static void tell_of(const post_t *dead)
{
    if (!dead->manned)
        return;
    for (int step = 0; !launch_is_at_rest(world_launch()->launcher_pid); step++) {
        if (step == LAUNCHER_STEPS)
            return;
        usleep(LAUNCHER_STEP_US);
    }
    outlived = (uint64_t)dead->rank + 1;
    journal_write(RECORD_SLOT, snapshot_write, dead);
    node_file_alert();
}

static void watch(post_t *next)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += WAIT_SECONDS;
    int error = next->manned ? pthread_mutex_timedlock(&next->held, &deadline) : EAGAIN;
    if (error == EOWNERDEAD && sentry == SIDE_WORKING)
        tell_of(next);
    if (error == 0 || error == EOWNERDEAD) {
        next->manned = false;
        pthread_mutex_unlock(&next->held);
    }
}

static void *stand_guard(void *context)
{
    const launch_t *launch = world_launch();
    ring_t *ring = join_ring(launch);
    if (ring == NULL || !take_post(&ring->posts[launch->local_rank]))
        return context;
    post_t *next = &ring->posts[((uint32_t)launch->local_rank + 1) % size];
    for (useconds_t pause = ARRIVAL_STEP_US; sentry == SIDE_WORKING;) {
        watch(next);
        if (!next->manned)
            usleep(pause += pause < WAIT_SECONDS * 500000 ? ARRIVAL_STEP_US : 0);
    }
    own->manned = false;
    pthread_mutex_unlock(&own->held);
    return context;
}

void sentry_start(void)
{
    const launch_t *launch = world_launch();
    char name[32];
    size = launch_local_size();
    snprintf(name, sizeof(name), "ring-%016" PRIx64, launch->launcher);
    if (!launch->abrupt || size < 2 || (uint32_t)launch->local_rank >= size ||
        !scratch_name(FOLDER, launch->launcher_pid, name, path))
        return;
    member = getpid();
    side_thread_start(&sentry, "strata-sentry", stand_guard);
}

void sentry_close_ring(void)
{
    if (member != 0 && !atomic_exchange(&closed, true))
        unlink(path);
}

void sentry_stop(void)
{
    if (member == getpid() && side_thread_stop(&sentry) && own != NULL)
        own->manned = false;
}

uint64_t sentry_outlived(void)
{
    return outlived;
}
