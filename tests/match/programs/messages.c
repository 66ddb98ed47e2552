/* Messages whose two ends disagree, or only seem to; on two ranks. */
#include "cases.h"

static void send(int count, MPI_Datatype type)
{
    MPI_Send(out, count, type, 1, 0, WORLD); /* the common send */
}

static void legal(int count, MPI_Datatype type, int room, MPI_Datatype other)
{
    if (rank == 0)
        send(count, type);
    else
        MPI_Recv(in, room, other, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
}

static void legal_types(MPI_Datatype pair, MPI_Datatype reversed)
{
    MPI_Datatype strided, shifted = joined(1, MPI_INT, 3, reversed), many, vast;
    MPI_Type_vector(3, 2, 4, MPI_INT, &strided);
    MPI_Type_contiguous(1 << 30, pair, &many);
    MPI_Type_contiguous(1 << 20, many, &vast);
    MPI_Type_commit(&strided);
    MPI_Type_commit(&vast);
    legal(2, MPI_INT, 5, MPI_INT);
    legal(0, MPI_INT, 5, MPI_DOUBLE);
    legal(1, strided, 6, MPI_INT);
    legal(5, MPI_INT, 1, strided);
    legal(2, MPI_2INT, 4, MPI_INT);
    legal(1, MPI_INT, 1, pair);
    legal(3, pair, 1, shifted);
    legal(1, shifted, 4, pair);
    legal(1, MPI_DOUBLE_INT, 1, reversed);
    legal(3, pair, 100, MPI_PACKED);
    legal(12, MPI_PACKED, 1, pair);
    if (rank == 0)
        MPI_Send(out, 0, vast, 1, 0, WORLD);
    else
        MPI_Recv(in, 0, vast, 0, 0, WORLD, IGNORE);
    MPI_Type_free(&strided);
    MPI_Type_free(&shifted);
    MPI_Type_free(&many);
    MPI_Type_free(&vast);
}

/* clang-format off */
static void send_wrong_types(MPI_Datatype pair)
{
    MPI_Request request;
    send(3, pair);
    send(3, MPI_INT); /* a whole pair: MPICH 5 may crash on a part of an element */
    send(2, MPI_INT);
    send(2, MPI_INT);
    send(2, MPI_INT);
    MPI_Ssend(out, 2000, MPI_DOUBLE, 1, 0, WORLD);
    MPI_Send_init(out, 1, MPI_FLOAT, 1, 0, WORLD, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
    send(1, MPI_SHORT);
    MPI_Sendrecv(out, 1, MPI_INT, 1, 0, in, 1, MPI_FLOAT, 1, 0, WORLD, IGNORE);
}

static void receive_wrong_types(MPI_Datatype pair, MPI_Datatype reversed)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Recv(in, 3, reversed, 0, 0, WORLD, IGNORE); /* expect: type-mismatch error signature 1 */
    MPI_Recv(in, 1, pair, 0, 0, WORLD, IGNORE); /* expect: type-mismatch error signature 1 */
    MPI_Recv(in, 2, MPI_UNSIGNED, 0, 0, WORLD, IGNORE); /* expect: type-mismatch error signature 1 */
    MPI_Recv(in, 8, MPI_BYTE, 0, 0, WORLD, IGNORE); /* expect: type-mismatch warning signature 1 */
    MPI_Recv(in, 2, MPI_INT32_T, 0, 0, WORLD, IGNORE); /* expect: type-mismatch warning signature 1 */
    MPI_Irecv(in, 2000, MPI_LONG, MPI_ANY_SOURCE, 0, WORLD, &request); /* expect: type-mismatch error signature 1 */
    MPI_Wait(&request, IGNORE);
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, WORLD, &request); /* expect: type-mismatch error signature 1 */
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Mprobe(0, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 2, MPI_CHAR, &message, IGNORE); /* expect: type-mismatch error signature 1 */
    MPI_Sendrecv_replace(in, 1, MPI_FLOAT, 0, 0, 0, 0, WORLD, IGNORE); /* expect: type-mismatch error signature 1 */
}

static void too_long(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 0, comm);
        MPI_Send(out, 3, MPI_INT, 1, 0, comm);
        MPI_Send(out, 4000, MPI_DOUBLE, 1, 0, comm);
    } else {
        MPI_Irecv(in + 1, 1, MPI_INT, 0, 0, comm, &request);
        MPI_Recv(in, 2, MPI_INT, 0, 0, comm, IGNORE); /* expect: type-mismatch error truncation 1 */
        MPI_Recv(in, 3000, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, IGNORE); /* expect: type-mismatch error truncation 1 */
        MPI_Wait(&request, IGNORE);
    }
    MPI_Comm_free(&comm);
}

static void ready_sends(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Barrier(WORLD);
        MPI_Rsend(out, 1, MPI_INT, 1, 1, WORLD);
        MPI_Rsend(out, 1, MPI_INT, 1, 2, WORLD); /* expect: invalid-argument error ready-send 0 */
        MPI_Barrier(WORLD);
    } else {
        MPI_Irecv(in, 1, MPI_INT, 0, 1, WORLD, &request);
        MPI_Barrier(WORLD);
        MPI_Barrier(WORLD);
        MPI_Recv(in + 1, 1, MPI_INT, 0, 2, WORLD, IGNORE);
        MPI_Wait(&request, IGNORE);
    }
}

static void unreceived(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 10, WORLD);
        MPI_Send(out, 1, MPI_INT, 1, 11, WORLD); /* expect: leak warning never-received 0 */
    } else {
        MPI_Irecv(in + 3, 1, MPI_INT, 0, 10, WORLD, &request);
        MPI_Request_free(&request);
        MPI_Irecv(in, 1, MPI_INT, 0, 12, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, IGNORE);
    }
    for (int i = 0; i < 50; i++)
        MPI_Barrier(WORLD);
}
/* clang-format on */

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    MPI_Datatype pair = joined(1, MPI_INT, 1, MPI_DOUBLE);
    MPI_Datatype reversed = joined(1, MPI_DOUBLE, 1, MPI_INT);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    legal_types(pair, reversed);
    if (rank == 0)
        send_wrong_types(pair);
    else
        receive_wrong_types(pair, reversed);
    too_long();
    ready_sends();
    unreceived();
    MPI_Type_free(&pair);
    MPI_Type_free(&reversed);
    MPI_Finalize(); /* which fails in MPICH 5, for the message that is left */
    return 0;
}
