/* Completes a request with each form of Wait and Test. */
#ifndef PROVIDERS_FORMS_H
#define PROVIDERS_FORMS_H

#include <mpi.h>

enum {
    FORMS = 8
};

static const char *const form_names[FORMS] = {"MPI_Wait",     "MPI_Test",    "MPI_Waitall",
                                              "MPI_Testall",  "MPI_Waitany", "MPI_Testany",
                                              "MPI_Waitsome", "MPI_Testsome"};

/* `requests` has two: a null one, and the one to complete. Statuses are ignored. */
static inline int try_form(int form, MPI_Request *requests)
{
    /* Through a variable, which keeps the compiler from taking the constant for an empty array. */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    int done = 1, indices[2];
    /* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
    if (form == 0)
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    else if (form == 1)
        MPI_Test(&requests[1], &done, MPI_STATUS_IGNORE);
    else if (form == 2)
        MPI_Waitall(2, requests, ignored);
    else if (form == 3)
        MPI_Testall(2, requests, &done, ignored);
    else if (form == 4)
        MPI_Waitany(2, requests, indices, MPI_STATUS_IGNORE);
    else if (form == 5)
        MPI_Testany(2, requests, indices, &done, MPI_STATUS_IGNORE);
    else
        (form == 6 ? MPI_Waitsome : MPI_Testsome)(2, requests, &done, indices, ignored);
    /* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
    return done;
}

static inline void complete_by(int form, MPI_Request *requests)
{
    while (!try_form(form, requests))
        continue;
}

#endif
