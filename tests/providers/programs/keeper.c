/* A module as PnMPI's are written. It keeps a number with each request, reads it back from the
 * enlarged status, and counts the elements of each MPI_Send. */
#include "check.h"

#include <datatype.h>
#include <pnmpi/service.h>
#include <requests.h>

static PNMPIMOD_Requests_MapRequest_t map;
static PNMPIMOD_Datatype_getReference_t open_iterator;
static PNMPIMOD_Datatype_delReference_t close_iterator;
static int own_offset, note_offset, *status_offset, *total;

static PNMPI_modHandle_t module(const char *name)
{
    PNMPI_modHandle_t handle = -1;
    CHECK(PNMPI_Service_GetModuleByName(name, &handle) == PNMPI_SUCCESS);
    return handle;
}

static void (*service(const char *of, const char *name, const char *signature))(void)
{
    PNMPI_Service_descriptor_t found;
    CHECK(PNMPI_Service_GetServiceByName(module(of), name, signature, &found) == PNMPI_SUCCESS);
    return (void (*)(void))found.fct;
}

static int *global(const char *of, const char *name)
{
    PNMPI_Global_descriptor_t found;
    CHECK(PNMPI_Service_GetGlobalByName(module(of), name, 'i', &found) == PNMPI_SUCCESS);
    return found.addr.i;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int (*add)(int) = (int (*)(int))service(PNMPI_MODULE_REQUEST, "add-storage", "i");
    CHECK(add(100) == 0);
    own_offset = add(sizeof(int));
    int error = PMPI_Init_thread(argc, argv, required, provided);
    note_offset = ((int (*)(int))service(PNMPI_MODULE_STATUS, "add-storage", "i"))(sizeof(int));
    map = (PNMPIMOD_Requests_MapRequest_t)service(PNMPI_MODULE_REQUEST, "map-request", "r");
    open_iterator = (PNMPIMOD_Datatype_getReference_t)service(PNMPI_MODULE_DATATYPE,
                                                              "getDatatypeReference", "pimp");
    close_iterator = (PNMPIMOD_Datatype_delReference_t)service(PNMPI_MODULE_DATATYPE,
                                                               "delDatatypeReference", "p");
    status_offset = global(PNMPI_MODULE_REQUEST, "status-offset");
    total = global(PNMPI_MODULE_STATUS, "total-status-extension");
    CHECK(map(MPI_REQUEST_NULL)->type == PNMPIMOD_REQUESTS_NULL);
    REQ_STORAGE(MPI_REQUEST_NULL, map, own_offset, int, 1)
    return error;
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    PNMPIMOD_Datatype_Parameters_t iterator;
    CHECK(open_iterator(buf, count, MPI_DATATYPE_NULL, &iterator) != 0);
    CHECK(open_iterator(buf, count, datatype, &iterator) == 0);
    double sum = 0;
    for (int last = 0; !last;) {
        char *address;
        MPI_Datatype type;
        int length, size;
        PNMPIMOD_Datatype_getItem(&iterator, &address, &type, &length, &size, &last);
        for (int i = 0; i < length; i++, address += size)
            sum += type == MPI_INT ? *(int *)address : *(double *)address;
    }
    close_iterator(&iterator);
    printf("sent a sum of %g\n", sum);
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    CHECK(status->MPI_ERROR == PNMPIMOD_STATUS_TAG);
    STATUS_STORAGE(status, note_offset, int) = 5;
    return PMPI_Recv(buf, count, datatype, source, tag, comm, status);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define KEEPING(name, constant)                                                                    \
    int MPI_##name(constant void *buf, int count, MPI_Datatype datatype, int dest, int tag,        \
                   MPI_Comm comm, MPI_Request *request)                                            \
    {                                                                                              \
        int error = PMPI_##name(buf, count, datatype, dest, tag, comm, request);                   \
        REQ_STORAGE(*request, map, own_offset, int, 1000 + tag)                                    \
        return error;                                                                              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
KEEPING(Isend, const)
KEEPING(Issend, const)
KEEPING(Irecv, )

static void show(const char *call, MPI_Status *statuses, int count, int done)
{
    for (int i = 0; i < done; i++) {
        const PNMPIMOD_Requests_Parameters_t *record =
            &REQ_FROM_STATUSARRAY(statuses, *status_offset, *total, count, i);
        if (record->inreq != MPI_REQUEST_NULL)
            printf("%s: type %d count %d tag %d kept %d\n", call, record->type, record->count,
                   record->tag,
                   INFO_FROM_STATUSARRAY(statuses, *status_offset + own_offset, *total, int, count,
                                         i));
    }
}

#define SHOWING(name, parameters, count, done, ...)                                                \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        int error = PMPI_##name(__VA_ARGS__, s);                                                   \
        show(#name, s, count, done);                                                               \
        return error;                                                                              \
    }

SHOWING(Wait, (MPI_Request * r, MPI_Status *s), 1, 1, r)
SHOWING(Test, (MPI_Request * r, int *f, MPI_Status *s), 1, 1, r, f)
SHOWING(Waitall, (int n, MPI_Request r[], MPI_Status s[]), n, n, n, r)
SHOWING(Testall, (int n, MPI_Request r[], int *f, MPI_Status s[]), n, n, n, r, f)
SHOWING(Waitany, (int n, MPI_Request r[], int *i, MPI_Status *s), 1, 1, n, r, i)
SHOWING(Testany, (int n, MPI_Request r[], int *i, int *f, MPI_Status *s), 1, 1, n, r, i, f)
SHOWING(Waitsome, (int n, MPI_Request r[], int *d, int i[], MPI_Status s[]), n, *d, n, r, d, i)
SHOWING(Testsome, (int n, MPI_Request r[], int *d, int i[], MPI_Status s[]), n, *d, n, r, d, i)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
