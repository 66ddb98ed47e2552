/* Posts receives of random shapes, and prints how many share a byte with an earlier one, which it
 * finds by unpacking each into a map of the memory. For 1 rank. */
#include "mistakes.h"

#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 200,
    RECEIVES = 30,
    BYTES = 1024,
    MARGIN = 384,
};

static unsigned seed = 1;

static int below(int limit)
{
    return rand_r(&seed) % limit;
}

/* Most have one stride, as the columns of a matrix do. */
static MPI_Datatype random_shape(int stride)
{
    MPI_Datatype type;
    int places[] = {20 + below(20), below(10), 50 + below(40)};
    switch (below(8)) {
    case 0:
        MPI_Type_contiguous(1 + below(12), MPI_BYTE, &type);
        break;
    case 1:
        MPI_Type_create_indexed_block(3, 1 + below(3), places, MPI_BYTE, &type);
        break;
    case 2:
        MPI_Type_vector(2 + below(4), 1 + below(3), -stride, MPI_BYTE, &type);
        break;
    case 3:
        MPI_Type_vector(2 + below(4), 1 + below(3), 4 + below(40), MPI_BYTE, &type);
        break;
    default:
        MPI_Type_vector(2 + below(5), 1 + below(3), stride, MPI_BYTE, &type);
    }
    MPI_Type_commit(&type);
    return type;
}

static int claim(char *taken, int start, MPI_Datatype type)
{
    char ones[BYTES], mine[BYTES] = {0};
    int position = 0, shares = 0;
    memset(ones, 1, sizeof(ones));
    MPI_Unpack(ones, BYTES, &position, mine + start, 1, type, SELF);
    for (int i = 0; i < BYTES; i++) {
        shares |= taken[i] && mine[i];
        taken[i] = (char)(taken[i] | mine[i]);
    }
    return shares;
}

int main(int argc, char **argv)
{
    static char memory[BYTES];
    MPI_Request requests[RECEIVES];
    int overlaps = 0;
    MPI_Init(&argc, &argv);
    for (int round = 0; round < ROUNDS; round++) {
        char taken[BYTES] = {0};
        int stride = 16 + below(48);
        for (int i = 0; i < RECEIVES; i++) {
            MPI_Datatype type = random_shape(stride);
            int start = MARGIN + below(BYTES - 2 * MARGIN);
            overlaps += claim(taken, start, type);
            MPI_Irecv(memory + start, 1, type, 0, 0, SELF, &requests[i]);
            MPI_Type_free(&type);
        }
        for (int i = 0; i < RECEIVES; i++) {
            MPI_Cancel(&requests[i]);
            MPI_Wait(&requests[i], IGNORE);
        }
    }
    printf("%d\n", overlaps);
    MPI_Finalize();
    return 0;
}
