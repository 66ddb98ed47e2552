// A commsub tool in C++, as PnMPI's are. It prints its callbacks, and talks in one of them.
#include <commsub.h>
#include <cstdio>

static const char *origin; // of the buffers in a collective
static int completing;

void COMM_ALL_PREINIT(int, char **)
{
}
void COMM_ALL_INIT(int, char **)
{
}

void COMM_ALL_FINALIZE()
{
    MPI_Barrier(MPI_COMM_WORLD);
    std::printf("finalize, verbose %d\n", verbosity_level);
}

void SEND_P2P_START(PNMPI_CONST void *buf, int, MPI_Datatype, int, int, MPI_Comm, void **ptr, int)
{
    *ptr = const_cast<void *>(buf);
}

void RECV_P2P_START(void *buf, int, MPI_Datatype, int, int, MPI_Comm, void **ptr, int)
{
    *ptr = buf;
}

void SEND_P2P_ASYNC_MID1(PNMPI_CONST void *, int, MPI_Datatype, int, int tag, MPI_Comm, void **,
                         int)
{
    std::printf("posted send %d\n", tag);
}

void RECV_P2P_ASYNC_MID1(void *, int, MPI_Datatype, int, int tag, MPI_Comm, int, void **, int)
{
    std::printf("posted receive %d\n", tag);
}

static void end(const char *what, const void *buf, int count, int node, int tag, void **ptr,
                void **midptr, int type)
{
    if (origin == nullptr)
        origin = static_cast<const char *>(buf);
    std::printf("%s %d peer %d tag %d type %x%s", what, count, node, tag, type,
                *ptr == buf ? "" : " with another's slot");
    if (midptr != nullptr && *midptr == &completing)
        std::printf(" in %x", completing);
    if (tag == PNMPIMOD_COMM_COLLTAG && (type & PNMPIMOD_COMM_COLL_REDUCE) == 0)
        std::printf(" at %td", static_cast<const char *>(buf) - origin);
    std::printf("\n");
}

void SEND_P2P_END(PNMPI_CONST void *buf, int count, MPI_Datatype, int node, int tag, MPI_Comm, int,
                  void **ptr, void **midptr, int type)
{
    end("sent", buf, count, node, tag, ptr, midptr, type);
    PMPI_Send(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

void RECV_P2P_END(void *buf, int count, MPI_Datatype, int node, int tag, MPI_Comm, int, void **ptr,
                  void **midptr, int type, MPI_Status *, int, int)
{
    end("received", buf, count, node, tag, ptr, midptr, type);
}

void COMM_P2P_ASYNC_MID2(int, MPI_Request *, int flag, void **midptr)
{
    completing = flag;
    *midptr = &completing;
}

void COMM_P2P_ASYNC_COMPLETION(int)
{
    completing = -1;
}

void COMM_COLL_START(MPI_Comm, int root, int type, void **)
{
    if ((type & PNMPIMOD_COMM_COLLOPMASK) == PNMPIMOD_COMM_BCAST)
        origin = nullptr;
    std::printf("collective %x root %d\n", type, root);
}

void COMM_COLL_END(MPI_Comm, int, int, void **)
{
}

void COMM_COLL_REDUCE(void *, int count, MPI_Datatype, MPI_Op, int size, void **)
{
    std::printf("reduce %d of %d\n", count, size);
}
