/* A module that tells the program which stack has seen each call; see trace.h. */
#include <strata/module.h>
#include <strata/stack.h>

/* The program's. `done` is how many of the call's requests it has released, or -1. */
void trace_note(const char *stack, const char *call, int done);

static const char *stack;

#define WITNESS(name, parameters, arguments)                                                       \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        trace_note(stack, #name, -1);                                                              \
        return PMPI_##name arguments;                                                              \
    }

#define WITNESS_ARRAY(name, parameters, arguments)                                                 \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        int before = live(n, r), error = PMPI_##name arguments;                                    \
        trace_note(stack, #name, before - live(n, r));                                             \
        return error;                                                                              \
    }

static int live(int count, const MPI_Request *requests)
{
    int found = 0;
    for (int i = 0; requests != NULL && i < count; i++)
        found += requests[i] != MPI_REQUEST_NULL;
    return found;
}

/* clang-format off */
WITNESS(Init, (int *c, char ***v), (c, v))
WITNESS(Init_thread, (int *c, char ***v, int r, int *p), (c, v, r, p))
WITNESS(Finalize, (void), ())
WITNESS(Barrier, (MPI_Comm c), (c))
WITNESS(Comm_free, (MPI_Comm *c), (c))
WITNESS(Comm_size, (MPI_Comm c, int *s), (c, s))
WITNESS(Comm_compare, (MPI_Comm a, MPI_Comm b, int *r), (a, b, r))
WITNESS(Type_size, (MPI_Datatype t, int *s), (t, s))
WITNESS(Win_fence, (int a, MPI_Win w), (a, w))
WITNESS(Win_free, (MPI_Win *w), (w))
WITNESS(File_sync, (MPI_File f), (f))
WITNESS(Wait, (MPI_Request *r, MPI_Status *s), (r, s))
WITNESS(Test, (MPI_Request *r, int *f, MPI_Status *s), (r, f, s))
WITNESS(Start, (MPI_Request *r), (r))
WITNESS(Cancel, (MPI_Request *r), (r))
WITNESS(Request_free, (MPI_Request *r), (r))
WITNESS(Request_get_status, (MPI_Request r, int *f, MPI_Status *s), (r, f, s))
WITNESS(Startall, (int n, MPI_Request r[]), (n, r))
WITNESS(Mrecv, (void *b, int n, MPI_Datatype t, MPI_Message *m, MPI_Status *s), (b, n, t, m, s))
WITNESS_ARRAY(Waitall, (int n, MPI_Request r[], MPI_Status s[]), (n, r, s))
WITNESS_ARRAY(Testall, (int n, MPI_Request r[], int *f, MPI_Status s[]), (n, r, f, s))
WITNESS_ARRAY(Waitany, (int n, MPI_Request r[], int *i, MPI_Status *s), (n, r, i, s))
WITNESS_ARRAY(Testany, (int n, MPI_Request r[], int *i, int *f, MPI_Status *s), (n, r, i, f, s))
WITNESS_ARRAY(Waitsome, (int n, MPI_Request r[], int *d, int i[], MPI_Status s[]), (n, r, d, i, s))
WITNESS_ARRAY(Testsome, (int n, MPI_Request r[], int *d, int i[], MPI_Status s[]), (n, r, d, i, s))
/* clang-format on */

static strata_status_t witness_open(strata_instance_t *self, const void *config)
{
    (void)config;
    stack = strata_stack_info(strata_layer_of(self)->stack)->name;
    return STRATA_OK;
}

STRATA_MODULE(witness, .open = witness_open);
