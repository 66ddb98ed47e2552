/* Two ranks use each other's window, and one file. */
#include "ledger.h"

#define INT MPI_INT

static int rank, peer, out[64], in[64];

static void one_sided(void)
{
    MPI_Win window;
    MPI_Request requests[2];
    int *base = NULL;
    CALL(0, MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, WORLD, &base, &window));
    CALL(0, MPI_Win_fence(0, window));
    CALL(12, MPI_Put(out, 3, INT, peer, 0, 3, INT, window));
    CALL(0, MPI_Put(out, 3, INT, MPI_PROC_NULL, 0, 3, INT, window));
    CALL(20, MPI_Get(in, 5, INT, peer, 10, 5, INT, window));
    CALL(8, MPI_Accumulate(out, 2, INT, peer, 20, 2, INT, MPI_SUM, window));
    CALL(0, MPI_Win_fence(MPI_MODE_NOSUCCEED, window));

    CALL(0, MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window));
    CALL(16, MPI_Get_accumulate(out, 4, INT, in, 4, INT, peer, 0, 4, INT, MPI_SUM, window));
    CALL(0, MPI_Win_flush(peer, window));
    CALL(24, MPI_Get_accumulate(NULL, 0, INT, in, 6, INT, peer, 0, 6, INT, MPI_NO_OP, window));
    CALL(4, MPI_Fetch_and_op(out, &in[10], INT, peer, 30, MPI_SUM, window));
    CALL(28, MPI_Rput(out, 7, INT, peer, 40, 7, INT, window, &requests[0]));
    CALL(32, MPI_Rget(&in[20], 8, INT, peer, 50, 8, INT, window, &requests[1]));
    CALL(0, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    CALL(0, MPI_Win_unlock(peer, window));

    CALL(0, MPI_Win_lock_all(0, window));
    CALL(4, MPI_Compare_and_swap(out, &out[1], in, INT, rank, 60, window));
    CALL(0, MPI_Win_unlock_all(window));
    CALL(0, MPI_Win_free(&window));
}

/* The file ends up with 80 bytes. */
static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_Offset mine = 40L * rank;
    CALL(0, MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    CALL(40, MPI_File_write_at_all(file, mine, out, 10, INT, MPI_STATUS_IGNORE));
    CALL(12, MPI_File_iwrite_at(file, mine, out, 3, INT, &request));
    CALL(0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    CALL(8, MPI_File_write_at_all_begin(file, mine, out, 2, INT));
    CALL(0, MPI_File_write_at_all_end(file, out, MPI_STATUS_IGNORE));
    CALL(0, MPI_File_sync(file));
    CALL(0, MPI_Barrier(WORLD));
    CALL(16, MPI_File_read(file, in, 4, INT, MPI_STATUS_IGNORE));
    CALL(20, MPI_File_read_at(file, 60, in, 50, INT, MPI_STATUS_IGNORE));
    CALL(24, MPI_File_iread_at(file, 0, in, 6, INT, &request));
    CALL(0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    CALL(28, MPI_File_read_at_all_begin(file, mine, in, 7, INT));
    CALL(0, MPI_File_read_at_all_end(file, in, MPI_STATUS_IGNORE));
    CALL(0, MPI_File_close(&file));
}

int main(int argc, char **argv)
{
    CALL(0, MPI_Init(&argc, &argv));
    CALL(0, MPI_Comm_rank(WORLD, &rank));
    peer = 1 - rank;
    one_sided();
    files();
    CALL(0, MPI_Finalize());
    return 0;
}
