/* The summary of the chain that PnMPI prints as MPI starts. */
#ifndef PNMPI_RUNTIME_BANNER_H
#define PNMPI_RUNTIME_BANNER_H

/* `language` is the one in which the program initialised MPI. */
void banner_print(const char *language);

#endif
