/* Divides the real world by program and by `jobs`. No rank holds a list of all ranks. */
#include "virtual.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static int colour_of(const char *name, unsigned round)
{
    uint64_t hash = 0xcbf29ce484222325U + round; /* FNV-1a */
    for (; *name != '\0'; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3U;
    return (int)(hash >> 33);
}

/* Replaces `*comm` by one of its parts, in which the ranks keep their order. */
static int narrow(MPI_Comm *comm, int colour)
{
    MPI_Comm whole = *comm;
    int error = LIBRARY(Comm_split)(whole, colour, 0, comm);
    if (error == MPI_SUCCESS && whole != MPI_COMM_WORLD)
        error = LIBRARY(Comm_free)(&whole);
    return error;
}

/* Names may share a hash, so it splits until all in the communicator have its first rank's name. */
static int split_by_name(const char name[PATH_MAX], MPI_Comm *comm)
{
    int error = MPI_SUCCESS, differs = 1;
    for (unsigned round = 0; differs && error == MPI_SUCCESS; round++) {
        char first[PATH_MAX];
        memcpy(first, name, sizeof(first));
        error = narrow(comm, colour_of(name, round));
        if (error == MPI_SUCCESS)
            error = LIBRARY(Bcast)(first, sizeof(first), MPI_CHAR, 0, *comm);
        int own = strcmp(first, name) != 0;
        if (error == MPI_SUCCESS)
            error = LIBRARY(Allreduce)(&own, &differs, 1, MPI_INT, MPI_LOR, *comm);
    }
    return error;
}

/* Into blocks of neighbours; the first ones take the ranks that are left over. */
static int split_by_jobs(const char *name, int jobs, MPI_Comm *comm)
{
    int rank = 0, size = 1;
    LIBRARY(Comm_rank)(*comm, &rank);
    LIBRARY(Comm_size)(*comm, &size);
    if (jobs > size && rank == 0)
        strata_warn(virtual_self, "%s has too few ranks for %d worlds, so it gets %d", name, jobs,
                    size);
    int small = size / jobs, in_large = size % jobs * (small + 1);
    return narrow(comm,
                  rank < in_large ? rank / (small + 1) : size % jobs + (rank - in_large) / small);
}

static void show_name(int rank, const void *name, int size)
{
    printf("Jobname for %d is %.*s\n", rank, size, (const char *)name);
}

/* Worlds are numbered by their first ranks. */
static int announce(const char name[PATH_MAX], MPI_Comm world, int *partition)
{
    char block[PATH_MAX];
    int place = 0, number = 0;
    LIBRARY(Comm_rank)(world, &place);
    int leads = place == 0;
    int error = LIBRARY(Scan)(&leads, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (error == MPI_SUCCESS)
        error = LIBRARY(Bcast)(&number, 1, MPI_INT, 0, world);
    if (error != MPI_SUCCESS)
        return error;

    memcpy(block, name, sizeof(block));
    int rank = in_turn(virtual_self, block, (int)strlen(name), sizeof(block), show_name);
    printf("Rank %d is part of partition %d / name is %s\n", rank, number - 1, name);
    fflush(stdout);
    *partition = number - 1;
    return MPI_SUCCESS;
}

int worlds_create(const char *program, uint64_t jobs, MPI_Comm *world)
{
    char name[PATH_MAX] = "";
    MPI_Comm comm = MPI_COMM_WORLD;
    snprintf(name, sizeof(name), "%s", program);
    int error = split_by_name(name, &comm);
    if (error == MPI_SUCCESS && jobs > 1)
        error = split_by_jobs(name, (int)jobs, &comm);
    int partition = 0;
    if (error == MPI_SUCCESS)
        error = announce(name, comm, &partition);
    if (error == MPI_SUCCESS)
        error = LIBRARY(Comm_free)(&comm);
    /* The layers below get calls on this communicator, so they must see it made. */
    if (error == MPI_SUCCESS)
        error = PMPI_Comm_split(MPI_COMM_WORLD, partition, 0, &comm);
    if (error == MPI_SUCCESS)
        *world = comm;
    return error;
}
