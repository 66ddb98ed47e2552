/* Calls MPI_Pcontrol plainly, and in PnMPI's addressed form, and prints the results. */
#include <mpi.h>
#include <stdio.h>

enum {
    ADDRESSED = 3,
    SEVERAL = 1,
    POINTER = 2,
    RESULTS = 4
};

#define TEN 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc == 1) {
        printf("result %d\n", MPI_Pcontrol(7, "text", TEN));
        return MPI_Finalize();
    }
    struct {
        long number;
        const char *text;
    } block = {-5, "block"};
    int entries[] = {2, 99, 0};
    int results[3];
    printf("result %d\n", MPI_Pcontrol(ADDRESSED, 7, 0, 1, 0, "text", TEN));
    printf("result %d\n", MPI_Pcontrol(ADDRESSED, 8, POINTER, 0, (int)sizeof(block), &block));
    printf("result %d\n", MPI_Pcontrol(ADDRESSED, 1, POINTER, 0, 0, NULL));
    printf("result %d",
           MPI_Pcontrol(ADDRESSED, 9, SEVERAL | RESULTS, 3, entries, results, 8, "all"));
    printf(": %d %d %d\n", results[0], results[1], results[2]);
    printf("result %d\n", MPI_Pcontrol(2));
    return MPI_Finalize();
}
