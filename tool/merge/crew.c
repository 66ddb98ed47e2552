/* Finds the MPI that goes with the launcher, and joins the other processes. */
#include "tool/merge/crew.h"

#include "patcher/mpi_family.h"
#include "record/launch.h"
#include "tool/report/base/heap.h"
#include "tool/report/base/meter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *fabric_path(const cli_t *cli, const char *mpi)
{
    return config_format(cli->arena, "%s/libexec/strata/fabric-%s.so", cli->prefix, mpi);
}

/* Each MPI's own launcher serves only it. Others, such as srun, offer PMIx or PMI; then the MPI
 * that usually goes with that is the first choice, and any that is installed the second. */
static const char *family_of_launcher(const cli_t *cli)
{
    if (getenv("OMPI_COMM_WORLD_RANK") != NULL)
        return "openmpi";
    if (getenv("MPI_LOCALRANKID") != NULL)
        return "mpich";
    bool pmix = getenv("PMIX_RANK") != NULL;
    const char *usual = pmix ? "openmpi" : "mpich", *other = pmix ? "mpich" : "openmpi";
    return access(fabric_path(cli, usual), F_OK) == 0 ? usual : other;
}

static const fabric_t *open_fabric(const cli_t *cli, const char *mpi)
{
    config_error_t error;
    const char *path = fabric_path(cli, mpi);
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const fabric_t *fabric = library != NULL ? dlsym(library, FABRIC_SYMBOL) : NULL;
    if (fabric != NULL)
        return fabric;
    if (access(path, F_OK) != 0)
        config_fail(&error, (config_origin_t){0}, "Strata was not built for %s",
                    mpi_family_title(mpi));
    else
        config_fail(&error, (config_origin_t){0}, "cannot load %s: %s", mpi_family_title(mpi),
                    dlerror());
    config_hint(&error, "use the launcher of an MPI that Strata was built for, or none");
    cli_fail(&error, CLI_EXIT_USAGE);
}

crew_t crew_join(const cli_t *cli, const char *mpi)
{
    launch_t launch = launch_identify();
    crew_t crew = {.size = 1};
    if (mpi == NULL && (!launch.launched || launch.size == 1))
        return crew;
    mpi = mpi != NULL ? mpi : family_of_launcher(cli);
    crew.fabric = open_fabric(cli, mpi);
    crew.fabric->start(&crew.rank, &crew.size);
    if (crew.size > 1 || (launch.size <= 1 && launch.rank <= 0))
        return crew;

    config_error_t error;
    crew_leave(&crew);
    config_fail(&error, (config_origin_t){0}, "%s does not connect the processes of this launcher",
                mpi_family_title(mpi));
    config_hint(&error,
                "name the launcher's MPI with --mpi; srun needs its own --mpi=pmi2 or pmix");
    cli_fail(&error, CLI_EXIT_USAGE);
}

void crew_leave(const crew_t *crew)
{
    if (crew->fabric != NULL)
        crew->fabric->finish();
}

uint64_t *crew_gather(const crew_t *crew, const uint64_t *words, size_t count, size_t *total)
{
    if (crew->fabric != NULL)
        return crew->fabric->gather(words, count, total);
    *total = count;
    return heap_copy(words, count * sizeof(*words));
}

/* The launcher's own stderr, or that of its parent if it is only a node's agent. */
bool crew_has_terminal(void)
{
    launch_t launch = launch_identify();
    if (!launch.launched)
        return meter_has_terminal();
    char path[64], text[256] = "";
    long pid = launch.launcher_pid;
    snprintf(path, sizeof(path), "/proc/%ld/stat", pid);
    FILE *stat = fopen(path, "re");
    const char *name = stat != NULL && fgets(text, sizeof(text), stat) ? strchr(text, '(') : NULL;
    if (name != NULL && strncmp(name, "(hydra_pmi_proxy) ", 18) == 0)
        pid = strtol(name + 20, NULL, 10);
    if (stat != NULL)
        fclose(stat);
    snprintf(path, sizeof(path), "/proc/%ld/fd/2", pid);
    ssize_t length = readlink(path, text, sizeof(text));
    return length > 8 && (strncmp(text, "/dev/pts/", 9) == 0 || strncmp(text, "/dev/tty", 8) == 0);
}
