/* PnMPI's interface for programs: the constants of MPI_Pcontrol. See docs/pnmpi.md. */
#ifndef PNMPI_H
#define PNMPI_H

#include <pnmpimod.h>

#define PNMPI_ERROR (-1)

/* The modes of `globalpcontrol`. */
#define PNMPI_PCONTROL_PMPI 0
#define PNMPI_PCONTROL_OFF 1
#define PNMPI_PCONTROL_ON 2
#define PNMPI_PCONTROL_PNMPI 3
#define PNMPI_PCONTROL_MIXED 4
#define PNMPI_PCONTROL_INT 5
#define PNMPI_PCONTROL_TYPED 6
#define PNMPI_PCONTROL_DEFAULT PNMPI_PCONTROL_INT

/* The type of the argument in the mode `typed`. */
#define PNMPI_PCONTROL_TYPE_INT 0
#define PNMPI_PCONTROL_TYPE_LONG 1
#define PNMPI_PCONTROL_TYPE_PTR 2
#define PNMPI_PCONTROL_TYPE_DOUBLE 3

/* The addressed form: MPI_Pcontrol(PNMPI_PCONTROL_LEVEL, level, type, TARGET, size, PAYLOAD). Its
 * type is SINGLE or MULTIPLE, or'ed with VARG or PTR. */
#define PNMPI_PCONTROL_LEVEL 3
#define PNMPI_PCONTROL_SINGLE 0
#define PNMPI_PCONTROL_MULTIPLE 1
#define PNMPI_PCONTROL_VARG 0
#define PNMPI_PCONTROL_PTR 2

#endif
