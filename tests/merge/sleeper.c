/* Says that it has started, and then gives a test two minutes to kill it. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    puts("started");
    fflush(stdout);
    sleep(120);
    MPI_Finalize();
    return 0;
}
