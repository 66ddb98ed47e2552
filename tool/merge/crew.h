/* The processes of one merge. */
#ifndef TOOL_MERGE_CREW_H
#define TOOL_MERGE_CREW_H

#include "tool/cli.h"
#include "tool/merge/fabric.h"

typedef struct crew {
    const fabric_t *fabric; /* NULL if there is only this process */
    int rank, size;
} crew_t;

/* Starts the MPI of the launcher, or of the family `mpi` unless that is NULL. With no launcher it
 * needs none. Exits if that fails. */
crew_t crew_join(const cli_t *cli, const char *mpi);
void crew_leave(const crew_t *crew);

/* As the fabric's `gather`. */
uint64_t *crew_gather(const crew_t *crew, const uint64_t *words, size_t count, size_t *total);

/* Whether what this process writes to stderr ends on a terminal, if need be through a launcher. */
bool crew_has_terminal(void);

#endif
