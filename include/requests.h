/* PnMPI's interface to the module `requests`, which keeps a record and other modules' data for each
 * point-to-point request. docs/pnmpi-modules.md is the guide. */
#ifndef STRATA_PNMPI_REQUESTS_H
#define STRATA_PNMPI_REQUESTS_H

#include <status.h>

#define PNMPI_MODULE_REQUEST "request-storage"

#define PNMPIMOD_REQUESTS_RECV 0x00
#define PNMPIMOD_REQUESTS_SEND 0x01
#define PNMPIMOD_REQUESTS_BSEND 0x03
#define PNMPIMOD_REQUESTS_RSEND 0x05
#define PNMPIMOD_REQUESTS_SSEND 0x07
#define PNMPIMOD_REQUESTS_NULL 0xFF

typedef long MyReq_t;

typedef struct PNMPIMOD_Requests_Parameters_d {
    int type; /* one of PNMPIMOD_REQUESTS_* */
    void *buf;
    int count;
    MPI_Datatype datatype;
    int node; /* the peer */
    int tag;
    int persistent;
    int active;
    int cancelled;
    MPI_Comm comm;
    MPI_Request inreq; /* MPI_REQUEST_NULL in a record that stands for no request */
    char *data;        /* the modules' storage */
} PNMPIMOD_Requests_Parameters_t;

/* The service "add-storage", with the signature "i": reserves bytes in every request, and returns
 * their offset in `data`, or a negative PNMPI_status_t. Call it before MPI_Init goes down. */
typedef int (*PNMPIMOD_Requests_RequestStorage_t)(int bytes);

/* The service "map-request", with the signature "r". The record lasts as long as the request. Never
 * NULL: any other handle gets a record of the type PNMPIMOD_REQUESTS_NULL. */
typedef PNMPIMOD_Requests_Parameters_t *(*PNMPIMOD_Requests_MapRequest_t)(MPI_Request request);

/* Statements, with or without a semicolon. `map` is that service. */
#define REQ_STORAGE(request, map, offset, type, value)                                             \
    {                                                                                              \
        *(type *)((map)(request)->data + (offset)) = (value);                                      \
    }
#define REQ_ENVELOPE(request, map, variable)                                                       \
    {                                                                                              \
        (variable) = (map)(request);                                                               \
    }

/* After a Wait or a Test: the record, at the global "status-offset", and a module's data, at that
 * plus its own offset. */
#define REQ_FROM_STATUSARRAY(status, offset, total, count, num)                                    \
    STATUS_STORAGE_ARRAY(status, offset, total, PNMPIMOD_Requests_Parameters_t, count, num)
#define INFO_FROM_STATUSARRAY(status, offset, total, type, count, num)                             \
    STATUS_STORAGE_ARRAY(status, (size_t)(offset) + sizeof(PNMPIMOD_Requests_Parameters_t), total, \
                         type, count, num)
#define REQ_FROM_STATUS(status, offset) REQ_FROM_STATUSARRAY(status, offset, 0, 1, 0)
#define INFO_FROM_STATUS(status, offset, type) INFO_FROM_STATUSARRAY(status, offset, 0, type, 1, 0)

#endif
