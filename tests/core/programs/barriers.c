/* Three barriers, and on request a few things that tools find hard. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    const char *extra = argc > 1 ? argv[1] : "";
    printf("computing\n");
    fflush(stdout);
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        MPI_Barrier(MPI_COMM_WORLD);

    if (strcmp(extra, "callback") == 0) {
        int key;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    } else if (strcmp(extra, "hostid") == 0) {
        gethostid(); /* HOSTID */
    } else if (strcmp(extra, "pcontrol") == 0) {
        MPI_Pcontrol(7, "text", 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8,
                     8.5, 9, 9.5);
    } else if (strcmp(extra, "direct") == 0) {
        PMPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
