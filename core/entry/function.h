/* The table of entry points.
 *
 * functions.def lists the C functions and then the Fortran ones, each sorted by name, as
 * C_FUNCTION or FORTRAN_FUNCTION(index, name, token). A Fortran function shares its token with the
 * C functions that its binding may call to do its job. */
#ifndef CORE_FUNCTION_H
#define CORE_FUNCTION_H

#include <strata/base.h>

enum {
#define C_FUNCTION(index, name, token) FUNCTION_##name = (index),
#define FORTRAN_FUNCTION(index, name, token)
#include "functions.def"
#undef C_FUNCTION
#undef FORTRAN_FUNCTION
    C_FUNCTIONS,
    LAST_C_FUNCTION = C_FUNCTIONS - 1,
#define C_FUNCTION(index, name, token)
#define FORTRAN_FUNCTION(index, name, token) FUNCTION_##name = (index),
#include "functions.def"
#undef C_FUNCTION
#undef FORTRAN_FUNCTION
    FUNCTIONS,
    NO_FUNCTION = -1,
};

enum {
    FUNCTION_NAME_MAX = 64
};

const char *function_name(int function);

int function_token(int function);

/* "PMPI_Send" for MPI_Send, and "pmpi_send_" for mpi_send_. */
const char *function_shifted_name(int function, char name[FUNCTION_NAME_MAX]);

/* The function that a symbol names, in its plain form or (`*shifted`) its profiling form; else
 * NO_FUNCTION. Fortran's other spellings, MPI_SEND, mpi_send and mpi_send__, count as mpi_send_,
 * and PnMPI's XMPI_Send as PMPI_Send. */
int function_find(const char *symbol, bool *shifted);

/* Whether the symbol has the form of a C function's name, known or not. */
bool function_has_c_form(const char *symbol);

#endif
