/* A PMPI tool that stands for a faulty library, on world rank 1, for one receive at a time.
 * FAULT says what goes wrong: data (the last bit), header (another of its bytes each time), wreck
 * (two of them), count, source, tag or probe (its tag). */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static struct {
    void *buffer;
    int count, spent;
    int full; /* its status does not say so */
    MPI_Datatype type;
    MPI_Request request;
} awaited = {.type = MPI_DATATYPE_NULL, .request = MPI_REQUEST_NULL};

static int is_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0;
}

static void flip(int bytes)
{
    int size = 0, position = 0;
    PMPI_Pack_size(awaited.count, awaited.type, MPI_COMM_SELF, &size);
    char *packed = malloc((size_t)size + 1);
    PMPI_Pack(awaited.buffer, awaited.count, awaited.type, packed, size, &position, MPI_COMM_SELF);
    static unsigned char turn;
    if (is_fault("data")) {
        packed[(bytes > 0 && bytes < position ? bytes : position) - 1] ^= 1;
    } else {
        ((unsigned char *)packed)[turn % 32] ^= (unsigned char)(turn + 1);
        packed[(turn + 9) % 32] ^= is_fault("wreck") ? 1 : 0;
        turn = (turn + 1) % 255;
    }
    position = 0;
    PMPI_Unpack(packed, size, &position, awaited.buffer, awaited.count, awaited.type,
                MPI_COMM_SELF);
    free(packed);
}

/* Strata always passes a status. */
static int spoil(int error, MPI_Status *status)
{
    int rank = 0, bytes = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 1 || error != MPI_SUCCESS || awaited.spent++ > 0)
        return error;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    if (is_fault("data") || is_fault("header") || is_fault("wreck"))
        flip(awaited.full ? 0 : bytes);
    if (is_fault("count"))
        PMPI_Status_set_elements(status, MPI_BYTE, bytes - 4);
    status->MPI_SOURCE += is_fault("source");
    status->MPI_TAG += is_fault("tag");
    return error;
}

static void await(void *buffer, MPI_Count count, MPI_Datatype type)
{
    awaited.buffer = buffer;
    awaited.count = (int)count;
    awaited.type = type;
    awaited.spent = awaited.full = 0;
}

static int note(int error, const MPI_Request *request)
{
    if (error == MPI_SUCCESS)
        awaited.request = *request;
    return error;
}

#define BUFFER(count_t) void *buffer, count_t count, MPI_Datatype type
#define ENVELOPE int peer, int tag, MPI_Comm comm
#define SEND_SIDE const void *out, int items, MPI_Datatype sent, int to, int label

#define BLOCKING(name, parameters, ...)                                                            \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        await(buffer, count, type);                                                                \
        return spoil(PMPI_##name(__VA_ARGS__, status), status);                                    \
    }

#define POSTING(name, parameters, ...)                                                             \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        await(buffer, count, type);                                                                \
        return note(PMPI_##name(__VA_ARGS__, request), request);                                   \
    }

#define COMPLETING(name, parameters, handle, done, ...)                                            \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        int ours = (handle) == awaited.request, error = PMPI_##name(__VA_ARGS__, status);          \
        return ours && (done) ? spoil(error, status) : error;                                      \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
BLOCKING(Recv, (BUFFER(int), ENVELOPE, MPI_Status *status), buffer, count, type, peer, tag, comm)
BLOCKING(Mrecv, (BUFFER(int), MPI_Message *message, MPI_Status *status), buffer, count, type,
         message)
BLOCKING(Sendrecv, (SEND_SIDE, BUFFER(int), ENVELOPE, MPI_Status *status), out, items, sent, to,
         label, buffer, count, type, peer, tag, comm)
BLOCKING(Sendrecv_replace, (BUFFER(int), int to, int label, ENVELOPE, MPI_Status *status), buffer,
         count, type, to, label, peer, tag, comm)
POSTING(Irecv, (BUFFER(int), ENVELOPE, MPI_Request *request), buffer, count, type, peer, tag, comm)
POSTING(Recv_init, (BUFFER(int), ENVELOPE, MPI_Request *request), buffer, count, type, peer, tag,
        comm)
POSTING(Imrecv, (BUFFER(int), MPI_Message *message, MPI_Request *request), buffer, count, type,
        message)

COMPLETING(Wait, (MPI_Request * request, MPI_Status *status), *request, 1, request)
COMPLETING(Test, (MPI_Request * request, int *flag, MPI_Status *status), *request, *flag, request,
           flag)
COMPLETING(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status), request, *flag,
           request, flag)
COMPLETING(Waitall, (int n, MPI_Request all[], MPI_Status status[]), *all, 1, n, all)
COMPLETING(Testall, (int n, MPI_Request all[], int *flag, MPI_Status status[]), *all, *flag, n, all,
           flag)
COMPLETING(Waitany, (int n, MPI_Request all[], int *at, MPI_Status *status), *all, 1, n, all, at)
COMPLETING(Testany, (int n, MPI_Request all[], int *at, int *flag, MPI_Status *status), *all, *flag,
           n, all, at, flag)
COMPLETING(Waitsome, (int n, MPI_Request all[], int *found, int at[], MPI_Status status[]), *all,
           *found > 0, n, all, found, at)
COMPLETING(Testsome, (int n, MPI_Request all[], int *found, int at[], MPI_Status status[]), *all,
           *found > 0, n, all, found, at)

static int spoil_probe(int error, MPI_Status *status)
{
    if (is_fault("probe") && status != MPI_STATUS_IGNORE)
        status->MPI_TAG++;
    return error;
}

int MPI_Probe(ENVELOPE, MPI_Status *status)
{
    return spoil_probe(PMPI_Probe(peer, tag, comm, status), status);
}

int MPI_Iprobe(ENVELOPE, int *flag, MPI_Status *status)
{
    return spoil_probe(PMPI_Iprobe(peer, tag, comm, flag, status), status);
}

int MPI_Mprobe(ENVELOPE, MPI_Message *message, MPI_Status *status)
{
    return spoil_probe(PMPI_Mprobe(peer, tag, comm, message, status), status);
}

int MPI_Startall(int n, MPI_Request all[])
{
    awaited.spent = 0;
    return note(PMPI_Startall(n, all), all);
}

#if MPI_VERSION >= 4
BLOCKING(Recv_c, (BUFFER(MPI_Count), ENVELOPE, MPI_Status *status), buffer, count, type, peer, tag,
         comm)

int MPI_Isendrecv(SEND_SIDE, BUFFER(int), ENVELOPE, MPI_Request *request)
{
    await(buffer, count, type);
    awaited.full = 1;
    return note(
        PMPI_Isendrecv(out, items, sent, to, label, buffer, count, type, peer, tag, comm, request),
        request);
}

int MPI_Isendrecv_replace(BUFFER(int), int to, int label, ENVELOPE, MPI_Request *request)
{
    await(buffer, count, type);
    awaited.full = 1;
    return note(PMPI_Isendrecv_replace(buffer, count, type, to, label, peer, tag, comm, request),
                request);
}

int MPI_Precv_init(void *buffer, int parts, MPI_Count count, MPI_Datatype type, ENVELOPE,
                   MPI_Info info, MPI_Request *request)
{
    await(buffer, parts * count, type);
    awaited.full = 1;
    return note(PMPI_Precv_init(buffer, parts, count, type, peer, tag, comm, info, request),
                request);
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
