/* The module `commsub-empty`: the framework with callbacks that do nothing. */
#define SUBMODNAME "empty"
#define STRATA_COMMSUB_SUMMARY "Run PnMPI's commsub framework with callbacks that do nothing."
#include "modules/commsub_silent.h"

void SEND_P2P_START(const void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type)
{
}
void SEND_P2P_END(const void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, void **midptr,
                  int type)
{
}
void RECV_P2P_START(void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type)
{
}
void RECV_P2P_END(void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, void **midptr, int type,
                  MPI_Status *status, int numindex, int index)
{
}
