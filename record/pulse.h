/* The pulse file of a node, through which watchdogs hear of each other and take orders. It is live
 * state in the node's own byte order, and no report depends on it.
 *
 * All of this is inline, for the module `hang` as well as the command, and allocates nothing. */
#ifndef RECORD_PULSE_H
#define RECORD_PULSE_H

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <strata/hash.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PULSE_SUFFIX ".pulse"

enum {
    /* Orders have a page to themselves, since a network file system may write back whole pages. */
    PULSE_FIRST_OFFSET = 4096,
    PULSE_EXIT_STATUS = 70,  /* of a job that its watchdogs end */
    PULSE_SILENCE_MS = 1500, /* no watchdog that can run pauses so long */
    PULSE_BATCH = 128,
};

/* The start of the file. A watchdog acts when a value changes. */
typedef struct pulse_orders {
    uint64_t sample; /* record stacks now */
    uint64_t end;    /* the job cannot go on: end, if the user allows it */
    struct {
        uint64_t job;
        uint64_t number;
        uint64_t awaited; /* 0 if all its ranks compute */
    } episode;            /* this job is hung */
} pulse_orders_t;

enum {
    PULSE_WAITING = 1 << 0,  /* it has saved what it waits for */
    PULSE_IDLE = 1 << 1,     /* for hang.after */
    PULSE_STILL = 1 << 2,    /* and so is its whole node */
    PULSE_DECLARED = 1 << 3, /* it has saved all that a hung job should */
    PULSE_FINISHED = 1 << 4,
    PULSE_STARTING = 1 << 5, /* it is in MPI_Init */
    PULSE_LENGTHY = 1 << 6,  /* it is in MPI_Finalize, or spawns processes */
    PULSE_ENDS = 1 << 7,     /* hang.action is abort */
    PULSE_ENDED = 1 << 8,    /* and the watchdog is ending the process */
};

/* Each process appends one, and then overwrites it. */
typedef struct pulse {
    uint64_t job;
    uint64_t stamp_ms; /* by the node's monotonic clock */
    uint64_t moves;    /* completed operations */
    uint64_t sampled;  /* the last such order that it has carried out */
    uint32_t rank;
    uint32_t pid;
    uint32_t flags;
    uint32_t accounted; /* if it is still: its job's ranks on the node that are known not to move */
    uint32_t absent;    /* and those that have not reached MPI_Init */
    uint32_t unused;
    uint64_t check;
} pulse_t;

static inline uint64_t pulse_check(const pulse_t *pulse)
{
    uint64_t words[sizeof(*pulse) / sizeof(uint64_t)], hash = 0;
    memcpy(words, pulse, sizeof(words));
    for (size_t i = 0; i < offsetof(pulse_t, check) / sizeof(uint64_t); i++)
        hash = strata_mix(hash, words[i]);
    return hash;
}

/* False if a pulse could not be read whole, as while it is being written. */
static inline bool pulse_each(int fd, void (*visit)(const pulse_t *pulse, void *context),
                              void *context)
{
    pulse_t batch[PULSE_BATCH];
    bool whole = true;
    ssize_t size = sizeof(batch);
    for (off_t at = PULSE_FIRST_OFFSET; size == sizeof(batch); at += size) {
        size = pread(fd, batch, sizeof(batch), at);
        for (ssize_t i = 0; i < size / (ssize_t)sizeof(pulse_t); i++) {
            if (batch[i].check == pulse_check(&batch[i]))
                visit(&batch[i], context);
            else
                whole = false;
        }
    }
    return whole && size >= 0;
}

/* Visits the directory's pulse files from `*position`, which starts at 0, and returns true at the
 * end. If `visit` returns false, a later call goes on with that same file. */
static inline bool pulse_each_file(const char *directory, off_t *position,
                                   bool (*visit)(int folder, const char *name, void *context),
                                   void *context)
{
    _Alignas(struct dirent64) char entries[4096];
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool going = lseek(folder, *position, SEEK_SET) >= 0;
    long size = -1;
    while (going && (size = syscall(SYS_getdents64, folder, entries, sizeof(entries))) > 0) {
        for (long at = 0; going && at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = entries + at + offsetof(struct dirent64, d_name);
            const char *suffix = strrchr(name, '.');
            going =
                suffix == NULL || strcmp(suffix, PULSE_SUFFIX) != 0 || visit(folder, name, context);
            if (going)
                *position = ((struct dirent64 *)(entries + at))->d_off;
        }
    }
    close(folder);
    return size == 0;
}

static inline int pulse_open(int folder, const char *name, int flags)
{
    return openat(folder, name, flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
}

typedef struct pulse_order {
    size_t offset, size;
    const void *value;
} pulse_order_t;

/* The order to set one member. It points into `orders`. */
#define PULSE_ORDER(orders, member)                                                                \
    ((pulse_order_t){offsetof(pulse_orders_t, member), sizeof((orders).member), &(orders).member})

static inline bool pulse_write_order(int fd, const pulse_order_t *order)
{
    return pwrite(fd, order->value, order->size, (off_t)order->offset) >= 0;
}

/* For pulse_each_file. A node that cannot be told is passed over. */
static inline bool pulse_deliver(int folder, const char *name, void *order)
{
    int fd = pulse_open(folder, name, O_WRONLY);
    if (fd >= 0) {
        pulse_write_order(fd, order);
        close(fd);
    }
    return true;
}

/* To all nodes at once. */
static inline void pulse_send_order(const char *directory, pulse_order_t order)
{
    pulse_each_file(directory, &(off_t){0}, pulse_deliver, &order);
}

#endif
