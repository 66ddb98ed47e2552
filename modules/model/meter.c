/* Reads a thread's CPU clock, its run-queue delay and its counts of sleeps and disk blocks. */
#include "meter.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <strata/clock.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHORTEST_PAUSE = 100 * 1000,
    PAUSE_IN_READINGS = 300, /* for systems whose system calls are slow */
    TRIALS = 4,
    BLOCK_TIME = 100 * 1000, /* for 512 bytes, on a disk that is very busy */
    FAULT_IN_BLOCKS = 200,
    NEGLIGIBLE = 25 * 1000,     /* time off the core that needs no explanation */
    LONG_STRETCH = 2000 * 1000, /* may have written files without leaving the core */
};

uint64_t meter_origin, meter_pause;
static uint64_t epoch;

void meter_open(void)
{
    meter_origin = strata_clock_ns(CLOCK_MONOTONIC);
    epoch = strata_clock_ns(CLOCK_REALTIME);
    uint64_t cheapest = UINT64_MAX;
    for (int i = 0; i < TRIALS; i++) {
        uint64_t before = meter_now();
        strata_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        uint64_t cost = meter_now() - before;
        cheapest = MIN(cheapest, cost);
    }
    meter_pause = MAX(SHORTEST_PAUSE, PAUSE_IN_READINGS * cheapest);
}

uint64_t meter_epoch(void)
{
    return epoch;
}

/* The second of the file's three numbers. */
__attribute__((no_sanitize_thread)) static uint64_t read_queued(const meter_t *meter)
{
    char text[72];
    int saved = errno;
    ssize_t size = meter->schedstat >= 0 ? pread(meter->schedstat, text, sizeof(text), 0) : 0;
    errno = saved;
    uint64_t queued = 0;
    for (ssize_t i = 0, field = 0; i < size && field < 2; i++) {
        if (text[i] < '0' || text[i] > '9')
            field++;
        else if (field == 1)
            queued = 10 * queued + (uint64_t)(text[i] - '0');
    }
    return queued;
}

static account_t read_account(const meter_t *meter, uint64_t now, uint64_t cpu)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (account_t){.at = now,
                       .cpu = cpu,
                       .queued = read_queued(meter),
                       .naps = (uint64_t)usage.ru_nvcsw,
                       .blocks = (uint64_t)(usage.ru_inblock + usage.ru_oublock +
                                            usage.ru_majflt * FAULT_IN_BLOCKS)};
}

static uint64_t inode_of(int file)
{
    struct stat status;
    return file >= 0 && fstat(file, &status) == 0 ? status.st_ino : 0;
}

void meter_start(meter_t *meter)
{
    int saved = errno;
    *meter = (meter_t){.schedstat = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)};
    meter->inode = inode_of(meter->schedstat);
    pthread_getcpuclockid(pthread_self(), &meter->clock);
    meter->read_at = meter_now();
    meter->last = read_account(meter, meter->read_at, strata_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    meter_others(meter, meter->read_at);
    errno = saved;
}

/* The program may have closed the descriptor, and given its number to a file of its own. */
void meter_stop(meter_t *meter)
{
    int file = meter->schedstat;
    meter->schedstat = -1;
    if (file >= 0 && inode_of(file) == meter->inode)
        close(file);
}

static uint64_t time_off(account_t last, uint64_t now, uint64_t cpu)
{
    return surplus(surplus(now, last.at), surplus(cpu, last.cpu));
}

static spent_t divide(uint64_t off, uint64_t queued, uint64_t length)
{
    off = MIN(off, length);
    return (spent_t){.lost = MIN(off, queued), .slept = surplus(off, queued)};
}

spent_t meter_read(meter_t *meter, uint64_t now, uint64_t length)
{
    uint64_t cpu = strata_clock_ns(CLOCK_THREAD_CPUTIME_ID), off = time_off(meter->last, now, cpu);
    meter->read_at = now;
    if (off < NEGLIGIBLE && length < LONG_STRETCH)
        return (spent_t){0};

    /* A thread that never slept was ready all along, though a hypervisor may have had its core. */
    account_t account = read_account(meter, now, cpu);
    uint64_t queued = surplus(account.queued, meter->last.queued);
    uint64_t naps = account.naps - meter->last.naps;
    spent_t spent = divide(off, naps > 0 ? queued + meter->credit : off, length);
    spent.naps = naps;
    spent.files = (account.blocks - meter->last.blocks) * BLOCK_TIME;
    meter->credit = surplus(queued, surplus(off, meter->credit));
    meter->last = account;
    return spent;
}

__attribute__((no_sanitize_thread)) spent_t meter_peek(const meter_t *meter, uint64_t now,
                                                       uint64_t length)
{
    int saved = errno;
    uint64_t cpu = strata_clock_ns(meter->clock);
    errno = saved;
    return divide(time_off(meter->last, now, cpu), surplus(read_queued(meter), meter->last.queued),
                  length);
}

uint64_t meter_others(meter_t *meter, uint64_t now)
{
    uint64_t all = strata_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t gained =
        surplus(surplus(all, strata_clock_ns(CLOCK_THREAD_CPUTIME_ID)), meter->others);
    meter->others += gained;
    meter->others_at = now;
    return gained;
}
