/* PnMPI's framework for tools that see all communication as messages. A tool defines the callbacks
 * below, and one of its files defines SUBMODNAME, a string, before it includes this header; that
 * makes it a module on the provider `commsub`. docs/pnmpi-modules.md is the guide. */
#ifndef STRATA_PNMPI_COMMSUB_H
#define STRATA_PNMPI_COMMSUB_H

#include <datatype.h>
#include <pnmpi/const.h>
#include <requests.h>
#include <strata/module.h>

/* For pnmpimod_comm_set_collectivesupport. */
#define PNMPIMOD_COMM_IGNOREDATA 0x1
#define PNMPIMOD_COMM_KEEPCOLLECTIVE 0x2
#define PNMPIMOD_COMM_DISSOLVECOLLECTIVE 0x4
#define PNMPIMOD_COMM_REPLACECOLLECTIVE 0x8
#define PNMPIMOD_COMM_DEFAULT (PNMPIMOD_COMM_KEEPCOLLECTIVE | PNMPIMOD_COMM_DISSOLVECOLLECTIVE)

/* A callback's `type` is a class, for a reduction a flag, and for a collective an operation. */
#define PNMPIMOD_COMM_COLLTYPEMASK 0x7
#define PNMPIMOD_COMM_P2P 0x0
#define PNMPIMOD_COMM_ASYNC_P2P 0x1
#define PNMPIMOD_COMM_COLL_FANIN 0x2
#define PNMPIMOD_COMM_COLL_FANOUT 0x3
#define PNMPIMOD_COMM_COLL_ALL2ALL 0x4
#define PNMPIMOD_COMM_COLL_OTHER 0x5
#define PNMPIMOD_COMM_COLL_BARRIER 0x6

#define PNMPIMOD_COMM_COLLREDMASK 0x8
#define PNMPIMOD_COMM_COLL_REDUCE 0x8

#define PNMPIMOD_COMM_COLLOPMASK 0xF0
#define PNMPIMOD_COMM_BARRIER 0x10
#define PNMPIMOD_COMM_BCAST 0x20
#define PNMPIMOD_COMM_GATHER 0x30
#define PNMPIMOD_COMM_GATHERV 0x40
#define PNMPIMOD_COMM_SCATTER 0x50
#define PNMPIMOD_COMM_SCATTERV 0x60
#define PNMPIMOD_COMM_ALLGATHER 0x70
#define PNMPIMOD_COMM_ALLGATHERV 0x80
#define PNMPIMOD_COMM_ALL2ALL 0x90
#define PNMPIMOD_COMM_ALL2ALLV 0xA0
#define PNMPIMOD_COMM_REDUCE 0xB0
#define PNMPIMOD_COMM_REDUCESCATTER 0xC0
#define PNMPIMOD_COMM_ALLREDUCE 0xD0
#define PNMPIMOD_COMM_SCAN 0xE0

/* The `flag` of a Wait or a Test. */
#define PNMPIMOD_COMM_TESTWAITMASK 0x100
#define PNMPIMOD_COMM_TEST 0x000
#define PNMPIMOD_COMM_WAIT 0x100
#define PNMPIMOD_COMM_COMPLETEMASK 0x600
#define PNMPIMOD_COMM_ONE 0x000
#define PNMPIMOD_COMM_ANY 0x200
#define PNMPIMOD_COMM_SOME 0x400
#define PNMPIMOD_COMM_ALL 0x600

#define PNMPIMOD_COMM_NOMSG ((void *)0)
#define PNMPIMOD_COMM_FOUNDMSG ((void *)1)

/* The tag of the messages that a collective is dissolved into. */
#define PNMPIMOD_COMM_COLLTAG 4243

#pragma GCC visibility push(hidden)

STRATA_BEGIN_DECLS

/* Set before the first callback. */
extern PNMPIMOD_Datatype_getReference_t dt_get;
extern PNMPIMOD_Datatype_delReference_t dt_del;
extern PNMPIMOD_Datatype_getSize_t dt_size;
extern PNMPIMOD_Requests_MapRequest_t PNMPIMOD_requestmap;
extern int verbosity_level;
extern int pnmpimod_comm_collective_support;

/* Call it in COMM_ALL_PREINIT or COMM_ALL_INIT. */
static inline void pnmpimod_comm_set_collectivesupport(int support)
{
    pnmpimod_comm_collective_support = support;
}

#define PNMPIMOD_COMM_MESSAGE int count, MPI_Datatype dt, int node, int tag, MPI_Comm comm

/* `*ptr` is the tool's own, and follows one message or collective from its start to its end.
 * `*midptr` follows one Wait or Test; `midptr` is NULL outside one. */
void COMM_ALL_PREINIT(int argc, char **argv);
void COMM_ALL_INIT(int argc, char **argv);
void COMM_ALL_FINALIZE(void);
void SEND_P2P_START(const void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type);
void SEND_P2P_ASYNC_MID1(const void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type);
void SEND_P2P_END(const void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, void **midptr,
                  int type);
void RECV_P2P_START(void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type);
void RECV_P2P_ASYNC_MID1(void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, int type);
void RECV_P2P_END(void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, void **midptr, int type,
                  MPI_Status *status, int numindex, int index);
void COMM_P2P_ASYNC_MID2(int count, MPI_Request *requests, int flag, void **midptr);
void COMM_P2P_ASYNC_COMPLETION(int flag);
void COMM_COLL_START(MPI_Comm comm, int root, int type, void **ptr);
void COMM_COLL_END(MPI_Comm comm, int root, int type, void **ptr);

/* `ptr` is the array of the `size` received messages' own. */
void COMM_COLL_REDUCE(void *buf, int count, MPI_Datatype dt, MPI_Op op, int size, void **ptr);
STRATA_END_DECLS

#pragma GCC visibility pop

/* ---- Between a tool and the provider ---- */

typedef struct strata_commsub_tool {
    const char *name; /* to register */
    __typeof__(COMM_ALL_PREINIT) *preinit, *init;
    __typeof__(COMM_ALL_FINALIZE) *finalize;
    __typeof__(SEND_P2P_START) *send_start, *send_posted;
    __typeof__(SEND_P2P_END) *send_end;
    __typeof__(RECV_P2P_START) *receive_start;
    __typeof__(RECV_P2P_ASYNC_MID1) *receive_posted;
    __typeof__(RECV_P2P_END) *receive_end;
    __typeof__(COMM_P2P_ASYNC_MID2) *wait_start;
    __typeof__(COMM_P2P_ASYNC_COMPLETION) *wait_end;
    __typeof__(COMM_COLL_START) *collective_start, *collective_end;
    __typeof__(COMM_COLL_REDUCE) *reduce;

    /* The tool's variables. */
    PNMPIMOD_Datatype_getReference_t *get;
    PNMPIMOD_Datatype_delReference_t *del;
    PNMPIMOD_Datatype_getSize_t *size;
    PNMPIMOD_Requests_MapRequest_t *map;

    const int *support;
} strata_commsub_tool_t;

typedef struct strata_commsub {
    strata_status_t (*attach)(strata_instance_t *self, const strata_commsub_tool_t *tool);
} strata_commsub_t;

#define STRATA_COMMSUB_SIGNATURE "strata_commsub_t 1"

#ifdef SUBMODNAME
#ifndef STRATA_COMMSUB_SUMMARY
#define STRATA_COMMSUB_SUMMARY "A tool on PnMPI's commsub framework."
#endif

PNMPIMOD_Datatype_getReference_t dt_get;
PNMPIMOD_Datatype_delReference_t dt_del;
PNMPIMOD_Datatype_getSize_t dt_size;
PNMPIMOD_Requests_MapRequest_t PNMPIMOD_requestmap;
int verbosity_level;
int pnmpimod_comm_collective_support = PNMPIMOD_COMM_DEFAULT;

static strata_status_t strata_commsub_open(strata_instance_t *self, const void *config)
{
    static const strata_commsub_tool_t tool = {"communication-tracker:" SUBMODNAME,
                                               COMM_ALL_PREINIT,
                                               COMM_ALL_INIT,
                                               COMM_ALL_FINALIZE,
                                               SEND_P2P_START,
                                               SEND_P2P_ASYNC_MID1,
                                               SEND_P2P_END,
                                               RECV_P2P_START,
                                               RECV_P2P_ASYNC_MID1,
                                               RECV_P2P_END,
                                               COMM_P2P_ASYNC_MID2,
                                               COMM_P2P_ASYNC_COMPLETION,
                                               COMM_COLL_START,
                                               COMM_COLL_END,
                                               COMM_COLL_REDUCE,
                                               &dt_get,
                                               &dt_del,
                                               &dt_size,
                                               &PNMPIMOD_requestmap,
                                               &pnmpimod_comm_collective_support};
    const void *provider = NULL;
    verbosity_level = (int)*(const double *)config;
    strata_status_t status =
        strata_service_subscribe(self, "commsub", STRATA_COMMSUB_SIGNATURE, &provider);
    return status == STRATA_OK ? ((const strata_commsub_t *)provider)->attach(self, &tool) : status;
}

static const strata_option_t strata_commsub_options[] = {
    {"verbose", STRATA_OPT_REAL, "0", "How much the tool prints.", 0, NULL, NULL},
    {NULL, STRATA_OPT_FLAG, NULL, NULL, 0, NULL, NULL},
};

STRATA_BEGIN_DECLS
extern STRATA_API const strata_module_t strata_module_descriptor;
STRATA_END_DECLS
const strata_module_t strata_module_descriptor = {.abi = STRATA_ABI,
                                                  .size = sizeof(strata_module_t),
                                                  .name = "commsub-" SUBMODNAME,
                                                  .mpi = STRATA_MPI_FAMILY,
                                                  .summary = STRATA_COMMSUB_SUMMARY,
                                                  .options = strata_commsub_options,
                                                  .config_size = sizeof(double),
                                                  .needs = "commsub",
                                                  .open = strata_commsub_open};
#endif

#endif
