/* PnMPI's interface to the module `status`, which hands the layers below it statuses that have room
 * for their data. docs/pnmpi-modules.md is the guide. */
#ifndef STRATA_PNMPI_STATUS_H
#define STRATA_PNMPI_STATUS_H

#include <mpi.h>
#include <stddef.h>

#define PNMPI_MODULE_STATUS "status-storage"

/* The MPI_ERROR of each enlarged status, as it goes down. */
#define PNMPIMOD_STATUS_TAG 0x3e1f9

/* The service "add-storage", with the signature "i": reserves bytes beside every status, and
 * returns their offset, or a negative PNMPI_status_t. Call it before the program's first message.
 */
typedef int (*PNMPIMOD_Status_RequestStorage_t)(int bytes);

/* A module's data, as an lvalue. The extensions follow the array of `count` statuses, which has one
 * per request, and each has `total` bytes: the global "total-status-extension". */
#define STATUS_STORAGE_ARRAY(status, offset, total, type, count, num)                              \
    (*(type *)((char *)(status) + (size_t)(count) * sizeof(MPI_Status) +                           \
               (size_t)(num) * (size_t)(total) + (size_t)(offset)))
#define STATUS_STORAGE(status, offset, type) STATUS_STORAGE_ARRAY(status, offset, 0, type, 1, 0)

#endif
