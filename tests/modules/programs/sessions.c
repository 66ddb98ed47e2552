/* Two ranks that never call MPI_Init. */
#include "ledger.h"

int main(void)
{
#if MPI_VERSION >= 4
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    int values[3] = {0};
    CALL(0, MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    CALL(0, MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    CALL(0, MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    CALL(12, MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INT, MPI_SUM, comm));
    CALL(8, MPI_Ibcast(values, 2, MPI_INT, 0, comm, &request));
    CALL(0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    CALL(0, MPI_Comm_free(&comm));
    CALL(0, MPI_Group_free(&group));
    CALL(0, MPI_Session_finalize(&session));
#endif
    return 0;
}
