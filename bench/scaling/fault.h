/* Places where a seed may put a scaling fault, which lies dormant up to 16 ranks. Without one, each
 * macro gives its argument, or false. The faulty line is the macro's, or the one after it. */
#ifndef BENCH_SCALING_FAULT_H
#define BENCH_SCALING_FAULT_H

#include <mpi.h>

typedef enum fault_kind {
    FAULT_SIZE,
    FAULT_TIMES,
    FAULT_WORK,
    FAULT_TURN,
} fault_kind_t;

enum {
    FAULT_MOST = 16 /* times the right value, which buffers must have room for */
};

#define FAULT(kind, alone, value) fault_at(__COUNTER__, __LINE__, kind, alone, value)

/* A message's count, which jumps, wraps or grows too fast. A rank's own may do so on high ranks
 * only. */
#define COUNT(value) FAULT(FAULT_SIZE, 0, value)
#define OWN_COUNT(value) FAULT(FAULT_SIZE, 1, value)

/* The same for the bound of a loop that calls MPI, and for one that only computes. */
#define TIMES(value) FAULT(FAULT_TIMES, 0, value)
#ifdef BRANCHES
#define WORK(value) FAULT(FAULT_WORK, 1, value)
#else
#define WORK(value) (value)
#endif

/* A condition that turns true: on all ranks, or perhaps on high ones only. */
#define TURNS() FAULT(FAULT_TURN, 0, 0)
#define OWN_TURNS() FAULT(FAULT_TURN, 1, 0)

/* Starts MPI. It must come after all other macros in the file. */
#define START(argc, argv) fault_start(argc, argv, __COUNTER__)

extern int rank, size;

void fault_start(int *argc, char ***argv, int places);
int fault_at(int place, int line, fault_kind_t kind, int alone, int value);

/* Differs between ranks and sizes, and not between runs. */
unsigned draw(void);

#endif
