/* PnMPI's interface for modules, in one header. See docs/pnmpi.md. */
#ifndef PNMPIMOD_H
#define PNMPIMOD_H

#include <mpi.h>
#include <pnmpi-config.h>
#include <pnmpi.h>
#include <pnmpi/newstack.h>
#include <pnmpi/service.h>
#include <pnmpi/xmpi.h>

#define PNMPI_MODULE_FILENAMELEN 512
#define PNMPI_MODULE_USERNAMELEN 256
#define PNMPI_MAX_MOD 100000
#define PNMPI_MODHANDLE_NULL (-1)
#define PNMPI_REGISTRATION_POINT "PNMPI_RegistrationPoint"

#define MPI_ERROR_MEM MPI_ERR_INTERN
#define MPI_ERROR_PNMPI MPI_ERR_INTERN

#endif
