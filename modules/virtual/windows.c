/* Keeps the windows of two worlds on one node apart. Open MPI before 5 names the file behind a
 * window by the node, the launch and the communicator's number, which worlds have in common
 * (open-mpi/ompi issue 9492). Its creator tells the others the path, so each process can have a
 * folder of its own. */
#include "virtual.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
static const bool names_collide = true;
#else
static const bool names_collide = false;
#endif

static const char variable[] = "OMPI_MCA_osc_rdma_backing_directory";

static char folder[PATH_MAX]; /* empty if there is none */
static char *chosen;          /* the variable's own value */

void windows_before_init(void)
{
    if (!names_collide || folder[0] != '\0')
        return;
    const char *value = getenv(variable);
    int length =
        snprintf(folder, sizeof(folder), "%s/strata-XXXXXX", value != NULL ? value : "/dev/shm");
    /* If it cannot write to /dev/shm, the library takes a folder of the process's own by itself. */
    if (length >= (int)sizeof(folder) || mkdtemp(folder) == NULL) {
        folder[0] = '\0';
        return;
    }
    chosen = value != NULL ? strdup(value) : NULL;
    setenv(variable, folder, 1);
}

void windows_after_init(void)
{
    if (folder[0] == '\0')
        return;
    if (chosen != NULL)
        setenv(variable, chosen, 1);
    else
        unsetenv(variable);
}

void windows_end(void)
{
    if (folder[0] != '\0')
        rmdir(folder);
}
