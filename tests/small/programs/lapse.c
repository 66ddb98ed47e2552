/* Under stopwatch.c: the clock stands, runs, stands and runs again. */
#include "tests/switch/programs/check.h"

#include <mpi.h>
#include <unistd.h>

#define NAP 0.02

int main(void)
{
    MPI_Init(NULL, NULL);
    double began = MPI_Wtime(), really_began = PMPI_Wtime(), stood = 0;
    for (int i = 0; i < 4; i++) {
        double before = MPI_Wtime(), really_before = PMPI_Wtime();
        usleep((useconds_t)(NAP * 1e6));
        CHECK(i % 2 ? MPI_Wtime() - before > NAP / 2 : MPI_Wtime() == before);
        stood += i % 2 ? 0 : PMPI_Wtime() - really_before;
        MPI_Barrier(MPI_COMM_SELF);
    }
    double shown = MPI_Wtime() - began;
    CHECK(shown > NAP && shown <= PMPI_Wtime() - really_began - stood);
    MPI_Finalize();
    fputs("passed\n", stdout);
    return 0;
}
