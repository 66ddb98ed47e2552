/* The names by which `strata run` and its helpers on the compute nodes know each other. */
#ifndef TOOL_LAUNCH_VARIABLES_H
#define TOOL_LAUNCH_VARIABLES_H

/* In PREFIX/lib. */
#define LAUNCH_LIBRARY "libstrata.so"
#define LAUNCH_INTERPOSER "libstrata-interpose.so"

/* The tools that the interposer preloads into MPI programs, in LD_PRELOAD's form. */
#define LAUNCH_LIBC_TOOLS "STRATA_LIBC_TOOLS"

/* Open MPI forwards variables that start with OMPI_. This plus NAME carries the variable NAME. */
#define LAUNCH_CARRIER "OMPI_STRATA_CARRY_"

#endif
