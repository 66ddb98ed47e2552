/* Chooses the fault that FAULT_SEED stands for, and prints "fault LINE WHAT" when it first acts.
 * It is compiled without the coverage flag, so its own branches give nothing away. */
#include "fault.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int rank, size;

static uint64_t state;
static int chosen = -1, factor, manner, first_rank, told;

unsigned draw(void)
{
    uint64_t mixed = state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (unsigned)(mixed >> 33);
}

void fault_start(int *argc, char ***argv, int places)
{
    MPI_Init(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *seed = getenv("FAULT_SEED");
    if (seed != NULL && size > 16) {
        state = strtoull(seed, NULL, 10);
        chosen = (int)(state % (unsigned)places);
        factor = 2 + (int)(draw() % 7);
        manner = (int)(draw() % 3);
        first_rank = draw() % 2 ? 16 + (int)(draw() % (unsigned)(size - 19)) : 0;
    }
    state = (uint64_t)size << 32 | (unsigned)rank;
}

int fault_at(int place, int line, fault_kind_t kind, int alone, int value)
{
    static const char *const kinds[] = {"size", "count", "work", "path"};
    static const char *const manners[] = {"jumps", "wraps", "grows"};
    if (place != chosen || (alone && rank < first_rank))
        return value;
    int wrong = kind == FAULT_TURN ? 1
                : manner == 0      ? value * factor
                : manner == 1      ? value / factor
                                   : (int)((long)value * size * size / 256);
    if (wrong != value && !told++)
        printf("fault %d %s %s, factor %d, from rank %d\n", line, kinds[kind],
               kind == FAULT_TURN ? "turns" : manners[manner], factor, alone ? first_rank : 0);
    return wrong;
}
