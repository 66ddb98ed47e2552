/* The records of PnMPI's <requests.h>, kept in the storage that `operations` gives each request. */
#ifndef REQUESTS_RECORDS_H
#define REQUESTS_RECORDS_H

#include <requests.h>
#include <stdalign.h>
#include <strata/operations.h>

typedef PNMPIMOD_Requests_Parameters_t parameters_t;

typedef struct record {
    parameters_t public; /* `data` is NULL unless the request is one of ours, and alive */
    const strata_operation_t *operation;
    struct record *next, *previous; /* if leaks are listed */

    /* The enlarged statuses of the Wait or Test that it was last given to, or NULL. */
    MPI_Status *statuses;
    int status_count;

    alignas(max_align_t) char room[64]; /* for `data`, if that is enough */
} record_t;

/* The bytes that modules have reserved in each request. It is final once MPI is up. */
extern int data_size;

void records_open(const strata_operations_t *operations, size_t storage_key, bool list_leaks);

/* NULL unless the operation, which may be NULL itself, has a record. */
record_t *record_of(const strata_operation_t *operation);

/* After the call that created the operation has returned `request`. */
void record_begin(const strata_operation_t *operation, MPI_Request request);
void record_end(record_t *record);

/* Brings the fields up to date that change during its life. */
parameters_t *record_refresh(record_t *record);

parameters_t *records_map(MPI_Request request);
void records_list_leaks(void);

#endif
