/* Prepares the run directory before the job starts, and tidies it after. */
#include "tool/launch/output.h"

#include "config/locate.h"
#include "config/names.h"
#include "record/format.h"
#include "record/once.h"
#include "tool/report/run/summary_file.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each rank but the first adds a byte to this file once it knows the directory. */
#define ARRIVALS ".arrivals"

enum {
    ARRIVAL_STEPS = 400,
    STEP_US = 5000,
    /* Every rank looks, so none may open all files. If there is an earlier run, all ranks stop,
     * and so its files are the only ones. */
    INSPECTED_FILES = 2,
};

/* A file with no whole header yet is being begun. */
static bool is_of_this_job(int directory, const char *name, const launch_t *launch)
{
    int fd = openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    unsigned char header[RECORD_HEADER_SIZE];
    bool begun = read(fd, header, sizeof(header)) == sizeof(header) &&
                 memcmp(header, RECORD_MAGIC, strlen(RECORD_MAGIC)) == 0;
    close(fd);
    if (!begun)
        return true;
    uint64_t job;
    memcpy(&job, header + RECORD_AT_JOB, sizeof(job));
    return le64toh(job) == launch->job;
}

/* With `except`, the files that this job's faster ranks have begun do not count. */
static bool holds_records(const char *path, const launch_t *except)
{
    DIR *directory = opendir(path);
    if (directory == NULL)
        return false;
    bool found = false;
    int inspected = 0;
    for (const struct dirent *entry;
         !found && inspected < INSPECTED_FILES && (entry = readdir(directory)) != NULL;) {
        if (!config_starts_with(entry->d_name, RECORD_NODE_PREFIX) ||
            !config_ends_with(entry->d_name, RECORD_SUFFIX))
            continue;
        inspected++;
        found = except == NULL || !is_of_this_job(dirfd(directory), entry->d_name, except);
    }
    closedir(directory);
    return found;
}

/* Only an attempt tells: access(2) knows nothing of quotas, or of what root may do over NFS. */
static int try_writing(const cli_t *cli, const char *directory)
{
    char *probe = config_format(cli->arena, "%s/.probe-XXXXXX", directory);
    int fd = mkostemp(probe, O_CLOEXEC);
    if (fd < 0)
        return errno;
    close(fd);
    unlink(probe);
    return 0;
}

static void forget_meeting(const output_t *output, const launch_t *launch)
{
    char arrivals[sizeof(output->path) + sizeof("/" ARRIVALS)];
    snprintf(arrivals, sizeof(arrivals), "%s/" ARRIVALS, output->path);
    unlink(arrivals);
    run_directory_release(output->path, launch);
}

/* Rank 0 removes the meeting place as soon as all have been there, since it may be killed later.
 * MPI_Init would wait for them anyway. On several nodes, the library removes it after MPI_Init. */
static void await_other_ranks(const cli_t *cli, const output_t *output, const launch_t *launch)
{
    const char *arrivals = config_format(cli->arena, "%s/" ARRIVALS, output->path);
    if (launch->rank != 0) {
        FILE *file = fopen(arrivals, "ae");
        if (file != NULL) {
            putc('.', file);
            fclose(file);
        }
        return;
    }
    for (int step = 0; step < ARRIVAL_STEPS; step++) {
        struct stat status;
        if (stat(arrivals, &status) == 0 && status.st_size >= launch->size - 1) {
            forget_meeting(output, launch);
            return;
        }
        usleep(STEP_US);
    }
}

void output_open(const cli_t *cli, const launch_t *launch, const char *name, const char *program,
                 output_t *output)
{
    output->is_default = name == NULL;
    int error = name != NULL
                    ? run_directory_create(config_absolute(cli->arena, NULL, name), output->path)
                    : run_directory_agree(program, launch, output->path);
    const char *summary = config_format(cli->arena, "%s/" SUMMARY_FILE, output->path);
    if (name != NULL && (access(summary, F_OK) == 0 ||
                         holds_records(output->path, launch->launched ? launch : NULL))) {
        config_error_t refusal;
        config_fail(&refusal, (config_origin_t){"--out", 0}, "%s holds an earlier run", name);
        config_hint(&refusal, "choose another directory, or remove this one; without --out each "
                              "run gets a new one");
        cli_fail(&refusal, EXIT_FAILURE);
    }

    if (error == 0 && launch->local_rank <= 0)
        error = try_writing(cli, output->path);
    else if (error == 0 && access(output->path, W_OK) != 0)
        error = errno;
    output->usable = error == 0;
    /* A default name holds the time, and the text must be the same on all ranks. */
    if (!output->usable)
        once_warn(launch,
                  config_format(cli->arena,
                                "strata: warning: cannot write to %s: %s; the job runs, "
                                "but nothing is recorded (choose a directory with --out)\n",
                                name != NULL ? name : "the working directory", strerror(error)));
    else if (output->is_default && launch->size > 1 &&
             launch_local_size() == (uint32_t)launch->size)
        await_other_ranks(cli, output, launch);
}

bool output_has_records(const output_t *output)
{
    return holds_records(output->path, NULL);
}

void output_close(const output_t *output, const launch_t *launch)
{
    if (!output->is_default)
        return;
    forget_meeting(output, launch);
    rmdir(output->path);
}
