/* Temporary files that carry their node and their owner in their names. */
#include "record/scratch.h"

#include "record/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEM "strata-tmp-"
#define PREFIX STEM "%016" PRIx64 "-"

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder != NULL && folder[0] == '/' ? folder : "/tmp";
}

bool scratch_name(const char *folder, pid_t owner, const char *suffix, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/" PREFIX "%ld-%s", folder, launch_node(), (long)owner,
                    suffix) < PATH_MAX;
}

const char *scratch_strip(const char *path)
{
    const char *folder = strstr(path, "/" STEM);
    const char *slash = folder != NULL ? strchr(folder + 1, '/') : NULL;
    return slash != NULL ? slash + 1 : path;
}

static void remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    DIR *folder = fdopendir(fd);
    if (folder == NULL) {
        close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        unlinkat(fd, entry->d_name, 0);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void scratch_remove(const char *path)
{
    remove_at(AT_FDCWD, path);
}

void scratch_sweep(const char *folder)
{
    char prefix[64];
    size_t length = (size_t)snprintf(prefix, sizeof(prefix), PREFIX, launch_node());
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        struct stat info;
        if (strncmp(entry->d_name, prefix, length) != 0)
            continue;
        pid_t owner = (pid_t)strtol(entry->d_name + length, NULL, 10);
        if (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH &&
            fstatat(dirfd(listing), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
            info.st_uid == geteuid())
            remove_at(dirfd(listing), entry->d_name);
    }
    closedir(listing);
}
