/* The header of a one-process MPI that is just large enough to test a core on any processor. */
#ifndef SMALL_MPI_H
#define SMALL_MPI_H

#define MPICH 1

typedef int MPI_Comm, MPI_Datatype, MPI_Op, MPI_Fint;

enum {
    MPI_COMM_WORLD = 0x44000000,
    MPI_INT = 1,
    MPI_SUM = 2
};

#define MPI_IN_PLACE ((void *)-1)

#define BOTH(type, name, ...)                                                                      \
    type MPI_##name(__VA_ARGS__);                                                                  \
    type PMPI_##name(__VA_ARGS__)

BOTH(int, Init, int *, char ***);
BOTH(int, Finalize, void);
BOTH(int, Initialized, int *);
BOTH(int, Finalized, int *);
BOTH(int, Comm_rank, MPI_Comm, int *);
BOTH(int, Barrier, MPI_Comm);
BOTH(int, Allreduce, const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm);
BOTH(int, Pcontrol, int, ...);
BOTH(double, Wtime, void);

/* Stands for the functions with the most arguments. It returns their weighted sum. */
BOTH(long, Rget_accumulate, long, long, long, long, long, long, long, long, long, long, long, long,
     long);

#endif
