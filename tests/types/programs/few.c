/* One right and one wrong buffer of each place. cases.h has the rules. */
#include "cases.h"

int table[4];

int main(int argc, char **argv)
{
    int local[4] = {0};
    char *block = malloc(16);
    MPI_Init(&argc, &argv);
    SEND(local, 4, MPI_INT);
    SEND(table, 4, MPI_INT);
    SEND(block, 16, MPI_CHAR);
    SEND(local, 4, MPI_FLOAT); /* MISMATCH on the stack */
    SEND(table, 4, MPI_FLOAT); /* MISMATCH of a global */
    SEND(table, 5, MPI_INT);   /* OVERRUN of a global */
    SEND(block, 17, MPI_CHAR); /* OVERRUN on the heap */
    MPI_Finalize();
    free(block);
    return 0;
}
