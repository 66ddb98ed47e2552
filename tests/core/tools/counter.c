/* A plain PMPI tool that counts barriers and reductions, and sums them over the ranks for a report.
 * NAME is its label. Each other macro makes it awkward in one way. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifndef NAME
#define NAME "tool"
#endif

typedef int (*barrier_t)(MPI_Comm);
typedef int (*allreduce_t)(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm);

/* Exported, as a careless tool's are. */
int counter_barriers;
int counter_allreduces;

#if defined(TABLE)
static const volatile struct {
    barrier_t barrier;
    allreduce_t allreduce;
} next = {PMPI_Barrier, PMPI_Allreduce};
#elif defined(SAVES) || defined(LOOKS_UP)
static struct {
    barrier_t barrier;
    allreduce_t allreduce;
} next;

__attribute__((constructor)) static void save_functions(void)
{
#ifdef SAVES
    next.barrier = PMPI_Barrier;
    next.allreduce = PMPI_Allreduce;
#else
    next.barrier = (barrier_t)dlsym(LOOKS_UP, PREFIX "Barrier");
    next.allreduce = (allreduce_t)dlsym(LOOKS_UP, PREFIX "Allreduce");
#endif
}
#else
#define DIRECT
#endif

#if defined(DELEGATES)
int delegate_barrier(MPI_Comm comm);
#define NEXT_BARRIER delegate_barrier
#elif defined(LOOKS_UP_LATE)
#define NEXT_BARRIER ((barrier_t)dlsym(RTLD_NEXT, "MPI_Barrier"))
#elif defined(DIRECT)
#define NEXT_BARRIER PMPI_Barrier
#else
#define NEXT_BARRIER next.barrier
#endif

#ifdef DIRECT
#define NEXT_ALLREDUCE PMPI_Allreduce
#else
#define NEXT_ALLREDUCE next.allreduce
#endif

#ifdef TLS_BYTES
__thread __attribute__((tls_model("initial-exec"))) int counter_local[TLS_BYTES / sizeof(int)];
#define counter_barriers counter_local[0]
#endif

int MPI_Barrier(MPI_Comm comm)
{
#ifdef REENTERS
    int zero = 0;
    MPI_Allreduce(MPI_IN_PLACE, &zero, 1, MPI_INT, MPI_SUM, comm);
#endif
    __atomic_fetch_add(&counter_barriers, 1, __ATOMIC_RELAXED);
    return NEXT_BARRIER(comm);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    counter_allreduces++;
    return NEXT_ALLREDUCE(in, out, count, type, op, comm);
}

#ifdef SIZES
int MPI_Comm_size(MPI_Comm comm, int *size)
{
    printf("size asked\n");
    return PMPI_Comm_size(comm, size);
}
#endif

static void print_counts(const char *moment)
{
    printf("%s%s: %d barriers, %d allreduces\n", NAME, moment, counter_barriers,
           counter_allreduces);
    fflush(stdout);
}

int MPI_Finalize(void)
{
    int rank, total;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    NEXT_ALLREDUCE(&counter_barriers, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        print_counts("");
    int result = PMPI_Finalize();
#ifdef TWICE
    result = PMPI_Finalize();
#endif
#ifdef AFTERWARDS
    if (rank == 0)
        print_counts(" afterwards");
#endif
    return result;
}
