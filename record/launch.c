/* Reads a process's identity from its environment and its ancestors. */
#include "record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HASH_SEED 0xcbf29ce484222325U

enum {
    JOB_VARIABLES = 3
};

/* The variables of one kind of launcher. */
typedef struct launcher_kind {
    const char *rank;
    const char *size;
    const char *local_rank;
    const char *job[JOB_VARIABLES];
} launcher_kind_t;

/* One launcher may run under another, as mpirun does under Slurm, so the innermost come first. */
static const launcher_kind_t kinds[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    /* Hydra names the job only on its proxy's command line. */
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", {NULL}},
    {"PMI_ID", "PMI_SIZE", "MPI_LOCALRANKID", {NULL}},
    {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", {"PALS_APID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", {"FLUX_JOB_ID"}},
    /* A job that is requeued counts its steps from 0 again. */
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_LOCALID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    {"PMIX_RANK", NULL, NULL, {"PMIX_NAMESPACE"}},
};

/* Any other launcher: it says the rank, and at best the job. */
static const launcher_kind_t plain_pmi = {
    "PMI_RANK", "PMI_SIZE", NULL, {"PMI_JOBID", "PMI_KVSNAME"}};

/* FNV-1a. */
uint64_t launch_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text != NULL ? launch_hash(hash, text, strlen(text) + 1) : hash;
}

/* Reads the start of a file, and ends it with a NUL. Returns its length. */
static size_t read_start(const char *path, char *text, size_t capacity)
{
    size_t size = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && size < capacity - 1) {
        ssize_t got = read(fd, text + size, capacity - 1 - size);
        if (got > 0)
            size += (size_t)got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    if (fd >= 0)
        close(fd);
    text[size] = '\0';
    return size;
}

static size_t read_of_process(pid_t pid, const char *name, char *text, size_t capacity)
{
    char path[64];
    snprintf(path, sizeof(path), "/proc/%ld/%s", (long)pid, name);
    return read_start(path, text, capacity);
}

/* A field of /proc/PID/stat, numbered as in proc(5); 0 if the process has ended. */
static uint64_t stat_field(pid_t pid, int field)
{
    char text[1024];
    read_of_process(pid, "stat", text, sizeof(text));
    const char *at = strrchr(text, ')'); /* the name before it may hold anything */
    if (at == NULL || strlen(at) < 3 || at[2] == 'Z' || at[2] == 'X')
        return 0;
    for (int i = 2; i < field && at != NULL; i++)
        at = strchr(at + 1, ' ');
    return at != NULL ? strtoull(at, NULL, 10) : 0;
}

uint64_t launch_start_ticks(pid_t pid)
{
    return stat_field(pid, 22);
}

bool launch_is_at_rest(pid_t pid)
{
    char text[128];
    read_of_process(pid, "stat", text, sizeof(text));
    const char *at = strrchr(text, ')');
    return at != NULL && at[1] == ' ' && (at[2] == 'S' || at[2] == 'T');
}

uint64_t launch_node(void)
{
    char text[HOST_NAME_MAX + 1] = "";
    struct stat space;
    read_start("/proc/sys/kernel/random/boot_id", text, sizeof(text));
    uint64_t node = hash_text(HASH_SEED, text);
    if (gethostname(text, sizeof(text)) == 0)
        node = hash_text(node, text);
    /* Containers on one kernel differ in their process IDs, their names or their clocks. */
    static const char *const spaces[] = {"/proc/self/ns/pid", "/proc/self/ns/uts",
                                         "/proc/self/ns/time"};
    for (size_t i = 0; i < sizeof(spaces) / sizeof(spaces[0]); i++)
        if (stat(spaces[i], &space) == 0)
            node = launch_hash(node, &space.st_ino, sizeof(space.st_ino));
    return node;
}

static int number_in(const char *variable)
{
    const char *text = variable != NULL ? getenv(variable) : NULL;
    if (text == NULL)
        return -1;
    char *end;
    long long value = strtoll(text, &end, 10);
    return end != text && *end == '\0' && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

static bool applies(const launcher_kind_t *kind)
{
    if (number_in(kind->rank) < 0)
        return false;
    /* A batch script has a SLURM_PROCID too, but no step, or one with a number above INT_MAX. */
    if (strcmp(kind->rank, "SLURM_PROCID") == 0)
        return number_in("SLURM_STEP_ID") >= 0;
    return kind->job[0] != NULL || number_in(kind->local_rank) >= 0;
}

static const launcher_kind_t *find_kind(void)
{
    for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
        if (applies(&kinds[i]))
            return &kinds[i];
    return applies(&plain_pmi) ? &plain_pmi : NULL;
}

/* If the process is Hydra's proxy, folds its job's address and number into `job`. */
static bool hash_hydra_job(pid_t pid, uint64_t *job)
{
    char line[4096];
    size_t size = read_of_process(pid, "cmdline", line, sizeof(line));
    if (strstr(line, "pmi_proxy") == NULL)
        return false;
    for (const char *word = line, *next; word < line + size; word = next) {
        next = word + strlen(word) + 1;
        if (next < line + size &&
            (strcmp(word, "--control-port") == 0 || strcmp(word, "--pgid") == 0))
            *job = hash_text(*job, next);
    }
    return true;
}

/* Whether the process was started with the same value of the variable as this one has. */
static bool shares_variable(pid_t pid, const char *variable)
{
    enum {
        CAPACITY = 1 << 20
    };
    char entry[128];
    char *environment = malloc(CAPACITY);
    if (environment == NULL)
        return false;
    snprintf(entry, sizeof(entry), "%s=%s", variable, getenv(variable));
    size_t size = read_of_process(pid, "environ", environment, CAPACITY);
    bool found = false;
    for (size_t at = 0; at < size && !found; at += strlen(environment + at) + 1)
        found = strcmp(environment + at, entry) == 0;
    free(environment);
    return found;
}

/* The launcher is the nearest ancestor that is not itself a part of this rank, as a wrapper script
 * is. */
static void find_launcher(const launcher_kind_t *kind, launch_t *launch)
{
    pid_t pid = getppid();
    for (; pid > 1; pid = (pid_t)stat_field(pid, 4)) {
        launch->abrupt = hash_hydra_job(pid, &launch->job);
        if (launch->abrupt || !shares_variable(pid, kind->rank))
            break;
    }
    launch->launcher_pid = pid;
}

launch_t launch_identify(void)
{
    launch_t launch = {
        .rank = -1, .size = -1, .local_rank = -1, .job = HASH_SEED, .launcher_pid = getpid()};
    const launcher_kind_t *kind = find_kind();
    if (kind != NULL) {
        launch.launched = true;
        launch.spawned = number_in("PMI_SPAWNED") > 0 || getenv("OMPI_PARENT_PORT") != NULL;
        launch.rank = number_in(kind->rank);
        launch.size = number_in(kind->size);
        launch.local_rank = number_in(kind->local_rank);
        for (size_t i = 0; i < JOB_VARIABLES && kind->job[i] != NULL; i++)
            launch.job = hash_text(launch.job, getenv(kind->job[i]));
        find_launcher(kind, &launch);
    }
    char traits[64];
    snprintf(traits, sizeof(traits), "%" PRIx64 " %ld %" PRIx64, launch_node(),
             (long)launch.launcher_pid, launch_start_ticks(launch.launcher_pid));
    launch.launcher = hash_text(launch.job, traits);
    if (kind == NULL)
        launch.job = launch.launcher;
    return launch;
}
