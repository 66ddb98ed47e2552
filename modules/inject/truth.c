/* Writes what was injected, or in a dry run what could be, as lines of tab-separated fields. */
#include "inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    BUCKETS = 512,
};

typedef struct tally {
    spot_t spot;
    uint64_t count;
    struct tally *next;
} tally_t;

static int output = STDERR_FILENO;
static char program[PATH_MAX];
static tally_t *tallies[BUCKETS];
static pthread_mutex_t tallying = PTHREAD_MUTEX_INITIALIZER;

strata_status_t truth_open(void)
{
    const char *path = inject.config->truth;
    if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
        program[0] = '?';
    if (path[0] != '\0')
        output = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        return strata_fail(inject.self, "truth", "cannot write %s: %s", path, strerror(errno));
    return STRATA_OK;
}

const char *truth_binary(const strata_site_t *site)
{
    Dl_info symbol;
    struct link_map *binary = NULL;
    if (site == NULL || site->location.object == 0)
        return "?";
    if (dladdr1(site->address, &symbol, (void **)&binary, RTLD_DL_LINKMAP) == 0 || binary == NULL)
        return program;
    return binary->l_name[0] != '\0' ? binary->l_name : program;
}

/* In one write, so that the lines of several ranks do not mix. */
static STRATA_PRINTF(1, 2) void write_line(const char *format, ...)
{
    char *line;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    if (write(output, line, (size_t)length) != length)
        strata_warn(inject.self, "cannot write all of the truth");
    free(line);
}

static uintmax_t offset_of(spot_t spot)
{
    return spot.site != NULL ? spot.site->location.offset : 0;
}

void truth_tell(spot_t spot, spot_t previous, uint64_t occurrence)
{
    const char *name = FAULT_NAMES;
    for (int i = 0; i < inject.config->fault; i++)
        name += strcspn(name, " ") + 1;
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    write_line("injected\trank=%d\tfault=%.*s\twhere=%s\tcall=%s\tsite=%s+0x%jx\tprevious_call=%s\t"
               "previous_site=%s+0x%jx\tphase=%ju\toccurrence=%ju\ttime=%jd.%06ld\n",
               strata_world_rank(), (int)strcspn(name, " "), name,
               inject.config->after ? "after" : "before", spot.function->name,
               truth_binary(spot.site), offset_of(spot),
               previous.function != NULL ? previous.function->name : "none",
               truth_binary(previous.site), offset_of(previous),
               (uintmax_t)inject.phases->current().number, (uintmax_t)occurrence,
               (intmax_t)time.tv_sec, time.tv_nsec / 1000);
}

void truth_note(spot_t spot)
{
    pthread_mutex_lock(&tallying);
    tally_t **link = &tallies[spot.site->number % BUCKETS];
    while (*link != NULL &&
           ((*link)->spot.site != spot.site || (*link)->spot.function != spot.function))
        link = &(*link)->next;
    if (*link == NULL && (*link = malloc(sizeof(tally_t))) != NULL)
        **link = (tally_t){.spot = spot};
    if (*link != NULL)
        (*link)->count++;
    pthread_mutex_unlock(&tallying);
}

void truth_list(void)
{
    pthread_mutex_lock(&tallying);
    for (size_t i = 0; i < BUCKETS; i++)
        for (const tally_t *tally = tallies[i]; tally != NULL; tally = tally->next)
            write_line("executed\trank=%d\tcall=%s\tsite=%s+0x%jx\tcount=%ju\tpolls=%d\n",
                       strata_world_rank(), tally->spot.function->name,
                       truth_binary(tally->spot.site), offset_of(tally->spot),
                       (uintmax_t)tally->count,
                       (tally->spot.function->traits & STRATA_TRAIT_POLLS) != 0);
    pthread_mutex_unlock(&tallying);
}
