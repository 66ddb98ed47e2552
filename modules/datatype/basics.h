/* The layouts of basic types. They live until exit. */
#ifndef DATATYPE_BASICS_H
#define DATATYPE_BASICS_H

#include "layout.h"
#include "modules/handle_table.h"

/* Puts every type that mpi.h names into the table. It calls no MPI function. */
bool basics_enter(handle_table_t *table);

/* For a predefined type that mpi.h did not name. `combiner` is its envelope's, and `precision` and
 * `range` are what MPI_Type_create_f90_* was given. */
layout_t *basics_make(MPI_Datatype handle, int combiner, int precision, int range);

int basics_number_of(const strata_basic_t *basic);
const strata_basic_t *basics_numbered(int number);

#endif
