/* Creates run directories, alone or together with a job's other ranks. */
#include "record/directory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MEETING_PREFIX ".strata-job-"

enum {
    DIGITS = 16,
    CROWD = 64, /* ranks, beyond which the others give rank 0 a start */
    START_STEPS = 10,
    STEP_US = 50000,
};

static int make_absolute(const char *name, char path[PATH_MAX])
{
    char here[PATH_MAX] = "";
    int error = name[0] == '/' || getcwd(here, sizeof(here)) != NULL ? 0 : errno;
    const char *separator = here[0] != '\0' && here[1] != '\0' ? "/" : "";
    return snprintf(path, PATH_MAX, "%s%s%s", here, separator, name) < PATH_MAX ? error
                                                                                : ENAMETOOLONG;
}

int run_directory_create(const char *name, char path[PATH_MAX])
{
    struct stat info;
    int error = make_absolute(name, path);
    if (error != 0 || (stat(path, &info) == 0 && S_ISDIR(info.st_mode)))
        return error;
    /* A parent that cannot be made shows in the last step. */
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST && error == 0)
            error = errno;
        *slash = '/';
    }
    if (mkdir(path, 0777) == 0)
        return 0;
    if (errno != EEXIST)
        return errno == ENOENT && error != 0 ? error : errno;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode) ? 0 : ENOTDIR;
}

int run_directory_create_new(const char *program, char path[PATH_MAX])
{
    char stamp[32];
    char name[NAME_MAX + 1];
    struct tm local;
    time_t now = time(NULL);
    const char *slash = strrchr(program, '/');
    strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    size_t length = (size_t)snprintf(name, sizeof(name), "strata-%.100s-%s",
                                     slash != NULL ? slash + 1 : program, stamp);
    for (unsigned next = 2;; next++) {
        int error = make_absolute(name, path);
        if (error != 0 || mkdir(path, 0777) == 0)
            return error;
        if (errno != EEXIST)
            return errno;
        snprintf(name + length, sizeof(name) - length, "-%u", next);
    }
}

/* The link lies beside the directory. This uses no stdio, for the sake of signal handlers. */
static bool name_meeting(const char *directory, const launch_t *launch, char link[PATH_MAX])
{
    const char *slash = strrchr(directory, '/');
    size_t length = slash != NULL ? (size_t)(slash + 1 - directory) : 0;
    if (length + sizeof(MEETING_PREFIX) + DIGITS > PATH_MAX)
        return false;
    char *at = stpcpy(mempcpy(link, directory, length), MEETING_PREFIX);
    for (int i = 0; i < DIGITS; i++)
        *at++ = "0123456789abcdef"[(launch->job >> (4 * i)) & 0xf];
    *at = '\0';
    return true;
}

static bool follow_meeting(const char *link, char path[PATH_MAX])
{
    char name[NAME_MAX + 1];
    ssize_t length = readlink(link, name, sizeof(name) - 1);
    if (length <= 0)
        return false;
    name[length] = '\0';
    return run_directory_create(name, path) == 0;
}

int run_directory_agree(const char *program, const launch_t *launch, char path[PATH_MAX])
{
    char link[PATH_MAX];
    if (!launch->launched || launch->size == 1 || !name_meeting("", launch, link))
        return run_directory_create_new(program, path);
    /* Each rank that finds no link makes a directory, and tries one name more than the last. */
    int patience = launch->size <= CROWD || launch->rank == 0 ? 0
                   : launch->local_rank > 0                   ? 2 * START_STEPS
                                                              : START_STEPS;
    for (int step = 0; step < patience && lstat(link, &(struct stat){0}) != 0; step++)
        usleep(STEP_US);
    if (follow_meeting(link, path))
        return 0;

    /* Whoever makes the link first has chosen for all. */
    int error = run_directory_create_new(program, path);
    if (error != 0 || symlink(strrchr(path, '/') + 1, link) == 0 || errno != EEXIST)
        return error;
    rmdir(path);
    return follow_meeting(link, path) ? 0 : run_directory_create_new(program, path);
}

void run_directory_release(const char *path, const launch_t *launch)
{
    char link[PATH_MAX];
    if (name_meeting(path, launch, link))
        unlink(link);
}
