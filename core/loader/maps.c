/* Reads /proc/self/maps without stdio. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <strata/maps.h>
#include <string.h>
#include <unistd.h>

typedef struct wanted {
    uintptr_t address;
    char *path;
} wanted_t;

/* "START-END r-xp OFFSET MAJOR:MINOR INODE PATH" */
static strata_mapping_t parse(char *line)
{
    strata_mapping_t mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + (*line != '\0'), &line, 16);
    if (strnlen(line, 6) < 6)
        return mapping;
    mapping.executable = line[3] == 'x';
    mapping.shared = line[4] == 's';
    mapping.offset = strtoull(line + 5, &line, 16);
    mapping.device = strtoull(line, &line, 16) << 20;
    mapping.device |= strtoull(line + (*line != '\0'), &line, 16);
    mapping.inode = strtoull(line, &line, 10);
    mapping.path = strchr(line, '/');
    return mapping;
}

bool strata_maps_each(bool (*visit)(const strata_mapping_t *mapping, void *context), void *context)
{
    char text[2 * PATH_MAX];
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    size_t used = 0;
    bool more = true;
    for (ssize_t got; more && (got = read(fd, text + used, sizeof(text) - used)) > 0;) {
        char *line = text, *limit = text + used + got;
        for (char *end; more && (end = memchr(line, '\n', (size_t)(limit - line))) != NULL;
             line = end + 1) {
            *end = '\0';
            strata_mapping_t mapping = parse(line);
            more = visit(&mapping, context);
        }
        used = (size_t)(limit - line);
        memmove(text, line, used);
    }
    close(fd);
    return true;
}

static bool look_for_path(const strata_mapping_t *mapping, void *context)
{
    wanted_t *wanted = context;
    if (wanted->address >= mapping->end)
        return true;
    if (wanted->address >= mapping->start && mapping->path != NULL)
        wanted->path = strdup(mapping->path);
    return false;
}

char *strata_maps_path(uintptr_t address)
{
    wanted_t wanted = {address, NULL};
    strata_maps_each(look_for_path, &wanted);
    return wanted.path;
}
