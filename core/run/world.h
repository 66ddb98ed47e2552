/* Where this process stands in its job. */
#ifndef CORE_WORLD_H
#define CORE_WORLD_H

#include "record/launch.h"

#include <stddef.h>

const launch_t *world_launch(void);

/* Replaces the launcher's word by the library's. MPI_Init must have returned. */
void world_ask_library(void);

/* "MPICH 4.0.2". */
void world_describe_library(char *text, size_t size);

#endif
