/* Writes this process's pulse, and reads those of the node's other processes. */
#include "node.h"

#include "record/held_file.h"
#include "record/launch.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strata/clock.h>
#include <strata/hash.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

enum {
    LIBRARY_MS = 10000, /* beyond hang.after, for MPI to start or end on a crowded node */
    FROZEN_MS = 10000,  /* of silence, from a process that could run */
};

static char directory[PATH_MAX], path[PATH_MAX];
static struct stat identity;
static _Atomic int descriptor = -1;
static _Atomic pid_t member; /* the process that has joined: a forked child has not */
static _Atomic bool speaks;
static off_t offset;
static uint64_t begun_ms;
static uint32_t local_size; /* 0 if the launcher does not say */

/* Here, since another thread may not read the environment while the program changes it. */
__attribute__((constructor)) static void note_start(void)
{
    local_size = launch_local_size();
    begun_ms = strata_now_ms();
}

static int file(void)
{
    if (held_file_is_lost(descriptor, &identity)) {
        descriptor = held_file_open(path, O_RDWR);
        fstat(descriptor, &identity);
    }
    return descriptor;
}

static pulse_t signed_pulse(pulse_t pulse)
{
    pulse.job = strata_world_identity();
    pulse.rank = (uint32_t)strata_world_rank();
    pulse.pid = (uint32_t)getpid();
    pulse.stamp_ms = strata_now_ms();
    pulse.check = pulse_check(&pulse);
    return pulse;
}

static bool append_pulse(int fd)
{
    pulse_t first = signed_pulse((pulse_t){0});
    if (pwrite(fd, "", 1, PULSE_FIRST_OFFSET - 1) != 1 || fcntl(fd, F_SETFL, O_APPEND) != 0 ||
        write(fd, &first, sizeof(first)) != sizeof(first))
        return false;
    offset = lseek(fd, 0, SEEK_CUR) - (off_t)sizeof(first);
    return fcntl(fd, F_SETFL, 0) == 0 && fstat(fd, &identity) == 0;
}

bool node_join(void)
{
    static bool failed;
    const char *records = strata_record_path();
    if (member != 0 || failed || records == NULL)
        return member != 0;
    snprintf(directory, sizeof(directory), "%.*s", (int)(strrchr(records, '/') - records), records);
    snprintf(path, sizeof(path), "%.*s" PULSE_SUFFIX, (int)(strrchr(records, '.') - records),
             records);
    descriptor = held_file_open(path, O_RDWR | O_CREAT);
    failed = descriptor < 0 || !append_pulse(descriptor);
    if (!failed)
        member = getpid();
    return !failed;
}

const char *node_directory(void)
{
    return directory;
}

/* Whether other nodes should see this pulse soon. A node's beat needs only one of its processes. */
static bool is_urgent(const pulse_t *pulse)
{
    static _Atomic uint64_t latest;
    uint64_t news = strata_mix(pulse->flags & ~(unsigned)PULSE_ENDS, pulse->sampled);
    return atomic_exchange(&latest, news) != news || (speaks && (pulse->flags & PULSE_STILL));
}

void node_publish(pulse_t pulse)
{
    if (member != getpid())
        return;
    pulse = signed_pulse(pulse);
    int fd = file();
    if (pwrite(fd, &pulse, sizeof(pulse), offset) < 0 || !is_urgent(&pulse))
        return;
    /* NFS shows other nodes what was written when a descriptor is closed. */
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy >= 0)
        close(copy);
}

bool node_orders(pulse_orders_t *orders)
{
    return pread(file(), orders, sizeof(*orders), 0) == sizeof(*orders);
}

static bool cannot_run(uint32_t pid)
{
    char name[32], text[128];
    snprintf(name, sizeof(name), "/proc/%u/stat", pid);
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    ssize_t size = read(fd, text, sizeof(text) - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *end = strrchr(text, ')');
    return end != NULL && end[1] == ' ' && end[2] != '\0' && strchr("TtZX", end[2]) != NULL;
}

typedef struct survey {
    neighbours_t *neighbours;
    uint64_t now_ms;
    uint32_t members;
    uint32_t lowest_speaker, lowest;
    bool all_starting, all_lengthy;
} survey_t;

static void hear(const pulse_t *pulse, void *context)
{
    survey_t *survey = context;
    neighbours_t *neighbours = survey->neighbours;
    /* It is of an earlier launch, whose job may have had the same identity. */
    if (pulse->stamp_ms < begun_ms)
        return;
    uint64_t age = survey->now_ms - MIN(survey->now_ms, pulse->stamp_ms);
    bool finished = pulse->flags & PULSE_FINISHED;
    bool stopped = !finished && age >= PULSE_SILENCE_MS && cannot_run(pulse->pid);
    bool silent = stopped || (!finished && age >= FROZEN_MS);
    bool idle = (pulse->flags & PULSE_IDLE) || (silent && age >= hang.after_ms);
    neighbours->still &= finished || idle;
    if (pulse->job != strata_world_identity())
        return;

    survey->members++;
    survey->lowest = MIN(survey->lowest, pulse->rank);
    survey->all_starting &= silent || (pulse->flags & PULSE_STARTING);
    survey->all_lengthy &= finished || (pulse->flags & PULSE_LENGTHY);
    neighbours->accounted += !silent || stopped;
    if (silent && neighbours->silent_count < NODE_SILENT_RANKS)
        neighbours->silent[neighbours->silent_count++] = pulse->rank;
    if (!silent && !finished)
        survey->lowest_speaker = MIN(survey->lowest_speaker, pulse->rank);
}

bool node_survey(uint64_t idle_ms, neighbours_t *neighbours)
{
    *neighbours = (neighbours_t){.still = true};
    survey_t survey = {neighbours, strata_now_ms(), 0, UINT32_MAX, UINT32_MAX, true, true};
    if (!pulse_each(file(), hear, &survey))
        return false;
    if (survey.all_starting || survey.all_lengthy)
        neighbours->still &= idle_ms >= hang.after_ms + LIBRARY_MS;
    /* While all that are here wait in MPI_Init, the others cannot have begun to communicate. */
    if (survey.all_starting && local_size > survey.members)
        neighbours->absent = local_size - survey.members;
    speaks = survey.lowest_speaker == (uint32_t)strata_world_rank();
    neighbours->judges = speaks && survey.lowest <= neighbours->absent;
    return true;
}
