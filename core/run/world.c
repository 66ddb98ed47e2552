/* Asks the launcher, and later the library, for the rank. It knows just enough of each family's
 * ABI to do without mpi.h. */
#include "core/run/world.h"

#include "core/chain/library.h"
#include "patcher/mpi_family.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/module.h>
#include <string.h>

enum {
    MPICH_WORLD = 0x44000000,
    VERSION_MAX = 8192, /* the largest MPI_MAX_LIBRARY_VERSION_STRING */
};

static launch_t launch;
static int rank = -1;
static int size = -1;

static void identify(void)
{
    launch = launch_identify();
    rank = launch.launched ? launch.rank : 0;
    size = launch.launched ? launch.size : 1;
}

const launch_t *world_launch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return &launch;
}

int strata_world_rank(void)
{
    world_launch();
    return rank;
}

int strata_world_size(void)
{
    world_launch();
    return size;
}

uint64_t strata_world_identity(void)
{
    return world_launch()->launched ? launch.job : 0;
}

static uintptr_t world_handle(void)
{
    if (strcmp(library_family(), "openmpi") == 0)
        return library_open_mpi_world();
    if (strcmp(library_family(), "mpich") == 0)
        return MPICH_WORLD;
    return 0;
}

void world_ask_library(void)
{
    typedef int (*query_t)(uintptr_t, int *);
    query_t ask_rank = (query_t)library_function(FUNCTION_MPI_Comm_rank);
    query_t ask_size = (query_t)library_function(FUNCTION_MPI_Comm_size);
    uintptr_t world = world_handle();
    world_launch();
    if (world != 0 && ask_rank != NULL && ask_size != NULL) {
        ask_rank(world, &rank);
        ask_size(world, &size);
    }
}

void world_describe_library(char *text, size_t capacity)
{
    int (*ask)(char *, int *) =
        (int (*)(char *, int *))library_function(FUNCTION_MPI_Get_library_version);
    char *answer = calloc(1, VERSION_MAX + 1);
    char number[32];
    int length;
    if (answer == NULL || ask == NULL || ask(answer, &length) != 0)
        snprintf(text, capacity, "%s", mpi_family_title(library_family()));
    else if (sscanf(answer, "MPICH Version: %31s", number) == 1)
        snprintf(text, capacity, "MPICH %s", number);
    else if (sscanf(answer, "Open MPI v%31[^, ]", number) == 1)
        snprintf(text, capacity, "Open MPI %s", number);
    else
        snprintf(text, capacity, "%.*s", (int)strcspn(answer, "\n"), answer);
    free(answer);
}

static char library_name[128];

static void name_library(void)
{
    world_describe_library(library_name, sizeof(library_name));
}

const char *strata_library_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_library);
    return library_name;
}
