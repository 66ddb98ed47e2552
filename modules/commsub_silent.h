/* The callbacks of <commsub.h> in which neither of the built-in tools does anything. */
#ifndef MODULES_COMMSUB_SILENT_H
#define MODULES_COMMSUB_SILENT_H

#include <commsub.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

void COMM_ALL_PREINIT(int argc, char **argv)
{
}
void COMM_ALL_INIT(int argc, char **argv)
{
}
void COMM_ALL_FINALIZE(void)
{
}
void SEND_P2P_ASYNC_MID1(const void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type)
{
}
void RECV_P2P_ASYNC_MID1(void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, int type)
{
}
void COMM_P2P_ASYNC_MID2(int count, MPI_Request *requests, int flag, void **midptr)
{
}
void COMM_P2P_ASYNC_COMPLETION(int flag)
{
}
void COMM_COLL_START(MPI_Comm comm, int root, int type, void **ptr)
{
}
void COMM_COLL_END(MPI_Comm comm, int root, int type, void **ptr)
{
}
void COMM_COLL_REDUCE(void *buf, int count, MPI_Datatype dt, MPI_Op op, int size, void **ptr)
{
}

#endif
