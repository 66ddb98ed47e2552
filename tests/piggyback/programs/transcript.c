/* Usage: transcript. Two ranks; rank 1 prints all that a program can observe of its messages. The
 * output must be the same with headers as without. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): some of these calls are wrong on purpose */

enum {
    ROOM = 30000
};

#define WORLD MPI_COMM_WORLD

static int rank, out[ROOM], in[ROOM], handled, last_handled;
static MPI_Datatype triple;
static MPI_Status status;

/* In MPICH 5, a call returns success once a handler has had its error. */
static int class_of(int error)
{
    MPI_Error_class(error != MPI_SUCCESS ? error : last_handled, &error);
    last_handled = MPI_SUCCESS;
    return error;
}

static void show(const char *what, int error)
{
    int ints = 0, triples = 0, elements = 0, cancelled = 0;
    unsigned sum = 0;
    MPI_Get_count(&status, MPI_INT, &ints);
    MPI_Get_count(&status, triple, &triples);
    MPI_Get_elements(&status, triple, &elements);
    MPI_Test_cancelled(&status, &cancelled);
    for (int i = 0; i < ROOM; i++)
        sum = sum * 31 + (unsigned)in[i];
    if (rank == 1)
        printf("%s: class %d, source %d, tag %d, %d ints, %d triples, %d elements, cancelled %d, "
               "data %x\n",
               what, class_of(error), status.MPI_SOURCE, status.MPI_TAG, ints, triples, elements,
               cancelled, sum);
    memset(in, 0, sizeof(in));
    memset(&status, 0, sizeof(status));
}

static void note(const char *what, long value)
{
    if (rank == 1)
        printf("%s: %ld\n", what, value);
}

static void probes_and_counts(int items)
{
    MPI_Message message;
    MPI_Request request;
    int found = 0;
    if (rank == 0) {
        for (int tag = 0; tag < 4; tag++)
            MPI_Send(out, items, MPI_INT, 1, tag, WORLD);
        return;
    }
    show("probe", MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status));
    show("iprobe", MPI_Iprobe(0, 0, WORLD, &found, &status));
    show("receive", MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status));
    show("mprobe", MPI_Mprobe(0, MPI_ANY_TAG, WORLD, &message, &status));
    show("mrecv", MPI_Mrecv(in, ROOM / 5, triple, &message, &status));
    show("packed", MPI_Recv(in, items * 4, MPI_PACKED, 0, 2, WORLD, &status));
    MPI_Irecv(in, items + 1, MPI_INT, 0, 3, WORLD, &request);
    for (found = 0; !found;)
        MPI_Request_get_status(request, &found, &status);
    show("get_status", MPI_Request_get_status(request, &found, &status));
    show("wait after it", MPI_Wait(&request, &status));
}

static void truncation(int room)
{
    MPI_Request request;
    for (int round = 0; round < 2 && rank == 0; round++)
        MPI_Send(out, room + 1, MPI_INT, 1, 5, WORLD);
    if (rank == 0)
        return;
    note("truncated", class_of(MPI_Recv(in, room, MPI_INT, 0, 5, WORLD, &status)));
    MPI_Irecv(in, room, MPI_INT, 0, 5, WORLD, &request);
    note("truncated among several", class_of(MPI_Waitall(1, &request, &status)));
    note("its own class", class_of(status.MPI_ERROR));
#ifdef OPEN_MPI      /* MPICH's count means nothing here */
    if (room < 1000) /* past that, Open MPI 4.1 itself may write beyond the buffer */
        show("what fitted", MPI_SUCCESS);
#else
    note("past the end", in[room]);
#endif
    memset(in, 0, sizeof(in));
}

static void nothing_arrives(void)
{
    MPI_Request request;
    MPI_Message message;
    int cancelled = 0;
    show("no process", MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, 1, WORLD, &status));
    show("probe of none", MPI_Mprobe(MPI_PROC_NULL, 1, WORLD, &message, &status));
    show("message of none", MPI_Mrecv(in, 9, MPI_INT, &message, &status));
    MPI_Irecv(in, 9, MPI_INT, 0, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    note("cancelled", cancelled && in[0] == 0);
    MPI_Recv_init(in, 9, MPI_INT, 0, 99, WORLD, &request);
    show("inactive", MPI_Wait(&request, &status));
    MPI_Request_free(&request);
}

static void buffered(void)
{
    enum {
        MESSAGES = 50,
        SIZE = MESSAGES * (8 + MPI_BSEND_OVERHEAD),
    };
    static _Alignas(16) char room[SIZE];
    void *given = NULL;
    int size = 0, errors = 0;
    MPI_Buffer_attach(room, SIZE);
    for (int i = 0; i < MESSAGES; i++)
        errors += MPI_Bsend(out + i, 2, MPI_INT, rank, 6, WORLD) != MPI_SUCCESS;
    for (int i = 0; i < MESSAGES - errors; i++)
        MPI_Recv(in + 2L * i, 2, MPI_INT, rank, 6, WORLD, &status);
    show("buffered", errors);
    note("too large to buffer", class_of(MPI_Bsend(out, ROOM, MPI_INT, rank, 7, WORLD)));
    MPI_Buffer_detach(&given, &size);
    note("own buffer back", given == room && size == SIZE);
}

static void freed_while_active(int items)
{
    MPI_Request request;
    if (rank == 1) {
        MPI_Irecv(in, items, MPI_INT, 0, 8, WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Ssend(out, items, MPI_INT, 1, 8, WORLD);
    MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, 9, NULL, 0, MPI_INT, 1 - rank, 9, WORLD, &status);
    show("freed receive", MPI_SUCCESS);

    for (int i = 0; i < 100 && rank == 0; i++) {
        MPI_Issend(out + i, 1, MPI_INT, 1, 10, WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; i < 100 && rank == 1; i++)
        MPI_Recv(in + i, 1, MPI_INT, 0, 10, WORLD, &status);
    show("freed sends", MPI_SUCCESS);
}

static void exchanges(int items)
{
    MPI_Aint places[2];
    MPI_Datatype absolute[2];
    int peer = 1 - rank;
    MPI_Get_address(out, &places[0]);
    MPI_Get_address(in, &places[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Type_create_hindexed(1, &items, &places[i], MPI_INT, &absolute[i]);
        MPI_Type_commit(&absolute[i]);
    }
    show("from the bottom", MPI_Sendrecv(MPI_BOTTOM, 1, absolute[0], peer, 11, MPI_BOTTOM, 1,
                                         absolute[1], peer, 11, WORLD, &status));
    memcpy(in, out, sizeof(in));
    show("replaced", MPI_Sendrecv_replace(in, items, MPI_INT, peer, 12, peer, 12, WORLD, &status));
    MPI_Type_free(&absolute[0]);
    MPI_Type_free(&absolute[1]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type */
static void count_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm;
    last_handled = *error;
    handled++;
}

static void wrong_calls(void)
{
    MPI_Datatype loose;
    MPI_Request request;
    MPI_Type_contiguous(2, MPI_INT, &loose);
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
    MPI_Datatype derived = MPI_INT; /* with a derived type, it would read from address 0 */
#else
    MPI_Datatype derived = triple;
#endif
    const struct {
        void *buffer;
        int count;
        MPI_Datatype type;
        int peer, tag;
        MPI_Comm comm;
    } calls[] = {{in, 1, loose, 0, 0, WORLD},     {in, 1, MPI_DATATYPE_NULL, 0, 0, WORLD},
                 {in, -1, MPI_INT, 0, 0, WORLD},  {NULL, 1, MPI_INT, 0, 0, WORLD},
                 {NULL, 1, derived, 0, 0, WORLD}, {in, 1 << 30, MPI_INT, 2, 0, WORLD},
                 {in, 1, MPI_INT, 0, -7, WORLD},  {in, 1, MPI_INT, 0, 0, MPI_COMM_NULL},
                 {in, -1, loose, 5, -7, WORLD}};
    for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++) {
#define CALL calls[i].buffer, calls[i].count, calls[i].type, calls[i].peer, calls[i].tag
        note("wrong send", class_of(MPI_Send(CALL, calls[i].comm)));
        note("wrong isend", class_of(MPI_Isend(CALL, calls[i].comm, &request)));
        note("wrong init", class_of(MPI_Recv_init(CALL, calls[i].comm, &request)));
        note("wrong exchange",
             class_of(MPI_Sendrecv(out, 1, MPI_INT, 0, 0, CALL, calls[i].comm, &status)));
    }
    note("no request", class_of(MPI_Irecv(in, 1, MPI_INT, 5, 0, WORLD, NULL)));
    note("errors handled", handled);
    MPI_Type_free(&loose);
}

static int copies;

static int count_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)state;
    *(void **)copy = value;
    *flag = 1;
    copies++;
    return MPI_SUCCESS;
}

/* More than MPICH could give twins to. */
static void communicators(void)
{
    static MPI_Comm many[1100];
    MPI_Comm later, inter;
    MPI_Request request;
    int key = 0, errors = 0;
    MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
    MPI_Comm_idup(WORLD, &later, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_dup(later, &many[0]);
    MPI_Comm_free(&many[0]);
    note("attributes copied", copies);
    MPI_Intercomm_create(MPI_COMM_SELF, 0, later, 1 - rank, 13, &inter);
    show("across", MPI_Sendrecv(out, 5, MPI_INT, 0, 1, in, 9, MPI_INT, 0, 1, inter, &status));
    for (int i = 0; i < 1100; i++)
        errors += MPI_Comm_dup(MPI_COMM_SELF, &many[i]) != MPI_SUCCESS;
    show("the last of many",
         errors + MPI_Sendrecv(out, 5, MPI_INT, 0, 1, in, 9, MPI_INT, 0, 1, many[1099], &status));
    for (int i = 0; i < 1100; i++)
        MPI_Comm_free(&many[i]);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&later);
}

static int at_the_end(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    exchanges(5000);
    return MPI_Type_free(&triple);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    int key = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    for (int i = 0; i < ROOM; i++)
        out[i] = i * 3 + rank + 1;
    for (const int *items = (const int[]){0, 7, 1024, 1025, 9000, -1}; *items >= 0; items++) {
        probes_and_counts(*items);
        truncation(*items);
        freed_while_active(*items);
        exchanges(*items);
    }
    nothing_arrives();
    buffered();
    wrong_calls();
    communicators();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_the_end, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Finalize();
    return 0;
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
