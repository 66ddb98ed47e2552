/* Appends to the node's file, and uses its first word as a futex that the node's processes share.
 */
#include "core/run/node_file.h"

#include "core/run/safe_write.h"
#include "record/format.h"
#include "record/held_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    ALERT_STEP_NS = 2 * 1000 * 1000,
    ALERT_STEPS = 250,
};

static char path[PATH_MAX];
static struct stat identity;
static int log_fd = -1;
static int slot_fd = -1;
static void *first_word; /* only the kernel reads it, so a file cut short raises no SIGBUS */

static int checked(int *fd, int flags)
{
    if (held_file_is_lost(*fd, &identity))
        *fd = held_file_open(path, flags);
    return *fd;
}

int node_file_open(const char *directory, const char *host, uint64_t node)
{
    int length =
        snprintf(path, sizeof(path), "%s/" RECORD_NODE_PREFIX "%s-%016" PRIx64 RECORD_SUFFIX,
                 directory, strchr(host, '/') == NULL ? host : "host", node);
    if (length >= (int)sizeof(path))
        return ENAMETOOLONG;
    log_fd = held_file_open(path, O_RDWR | O_CREAT | O_APPEND);
    if (log_fd < 0 || fstat(log_fd, &identity) != 0)
        return errno;
    first_word = mmap(NULL, sizeof(uint32_t), PROT_READ, MAP_SHARED, log_fd, 0);
    return 0;
}

const char *node_file_path(void)
{
    return path;
}

static int write_whole(int fd, const void *frame, size_t size, off_t offset)
{
    ssize_t written = fd >= 0 ? safe_write(fd, frame, size, offset) : -1;
    if (written < 0)
        return errno;
    /* The rest cannot follow: another process may have appended since. */
    return (size_t)written == size ? 0 : ENOSPC;
}

int node_file_append(const void *frame, size_t size)
{
    return write_whole(checked(&log_fd, O_RDWR | O_APPEND), frame, size, -1);
}

off_t node_file_size(void)
{
    struct stat now;
    return fstat(checked(&log_fd, O_RDWR | O_APPEND), &now) == 0 ? now.st_size : 0;
}

size_t node_file_peek(void *into, size_t size, off_t offset)
{
    ssize_t got = pread(checked(&log_fd, O_RDWR | O_APPEND), into, size, offset);
    return got > 0 ? (size_t)got : 0;
}

int node_file_place(const void *frame, size_t size, off_t *offset)
{
    int fd = checked(&slot_fd, O_WRONLY);
    if (fd < 0 || fcntl(fd, F_SETFL, *offset < 0 ? O_APPEND : 0) != 0)
        return errno;
    int error = write_whole(fd, frame, size, *offset);
    if (error == 0 && *offset < 0)
        *offset = lseek(fd, 0, SEEK_CUR) - (off_t)size;
    return error;
}

static long futex(int operation, uint32_t value, uintptr_t extra, uint32_t expected)
{
    return syscall(SYS_futex, first_word, operation, value, extra, first_word, expected);
}

static uint32_t magic(void)
{
    uint32_t word;
    memcpy(&word, RECORD_MAGIC, sizeof(word));
    return word;
}

bool node_file_wait(long milliseconds)
{
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000 * 1000};
    if (futex(FUTEX_WAIT, magic(), (uintptr_t)&span, 0) == 0)
        return true;
    if (errno != ETIMEDOUT)
        nanosleep(&span, NULL);
    return false;
}

void node_file_alert(void)
{
    long woken = futex(FUTEX_WAKE, INT_MAX, 0, 0);
    for (int step = 0; woken > 0 && step < ALERT_STEPS; step++) {
        /* Moving the waiters to the word that they wait on already just counts them. */
        long waiting = futex(FUTEX_CMP_REQUEUE, 0, INT_MAX, magic());
        if (waiting < 0 || waiting >= woken)
            break;
        nanosleep(&(struct timespec){.tv_nsec = ALERT_STEP_NS}, NULL);
    }
}
