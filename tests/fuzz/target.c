/* The files that a fuzz target works on. */
#include "target.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 8
};

static char scratch[PATH_MAX];

void target_fail(const char *condition, const char *file, int line)
{
    dprintf(STDERR_FILENO, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    return place->level > 0 ? remove(path) : 0;
}

static void empty_scratch(void)
{
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    empty_scratch();
    rmdir(scratch);
}

void target_enter_scratch(void)
{
    if (scratch[0] != '\0') {
        empty_scratch();
        return;
    }
    const char *folder = getenv("TMPDIR");
    snprintf(scratch, sizeof(scratch), "%s/strata-fuzz-XXXXXX", folder != NULL ? folder : "/tmp");
    REQUIRE(mkdtemp(scratch) != NULL && chdir(scratch) == 0);
    atexit(remove_scratch);
    setenv("HOME", scratch, 1);
    /* libdw would ask these servers for every build ID that the fuzzer makes up. */
    unsetenv("DEBUGINFOD_URLS");
}

void target_write(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size && close(fd) == 0);
}
