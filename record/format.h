/* The constants of the record format. docs/records.md describes it. */
#ifndef RECORD_FORMAT_H
#define RECORD_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define RECORD_MAGIC "STRA"
#define RECORD_NODE_PREFIX "node-"
#define RECORD_SUFFIX ".strata"

enum {
    RECORD_FORMAT = 1,
    RECORD_HEADER_SIZE = 48,
    RECORD_PAYLOAD_LIMIT = 64 << 20, /* of a payload, stored or not, and of a frame's body */
    RECORD_SAVE_SECONDS = 2,         /* between the snapshots of a running process */
    RECORD_KEY_SIZE = 8,             /* of the name of a common record */
};

/* Offsets in a frame's header. Its integers are little-endian. */
enum {
    RECORD_AT_MAGIC = 0,
    RECORD_AT_FORMAT = 4,      /* 16 bits */
    RECORD_AT_KIND = 6,        /* 8 bits */
    RECORD_AT_FLAGS = 7,       /* 8 bits */
    RECORD_AT_JOB = 8,         /* 64 bits: equal on all ranks of one MPI_COMM_WORLD */
    RECORD_AT_PROCESS = 16,    /* 64 bits: unique to the writer */
    RECORD_AT_SEQUENCE = 24,   /* 32 bits: counts the writer's frames, from 1 */
    RECORD_AT_BODY = 28,       /* 32 bits: bytes after the header, the payload and then zeros */
    RECORD_AT_STORED = 32,     /* 32 bits: bytes of the payload as stored */
    RECORD_AT_PAYLOAD = 36,    /* 32 bits: bytes of the payload when decompressed */
    RECORD_AT_BODY_CRC = 40,   /* 32 bits: zlib's CRC-32 of the body */
    RECORD_AT_HEADER_CRC = 44, /* 32 bits: of the 44 bytes before it */
};

typedef enum record_kind {
    RECORD_EVENT = 1,    /* stands for good */
    RECORD_SNAPSHOT = 2, /* stands until the same process writes one with a higher sequence */
    RECORD_SLOT = 3,     /* a snapshot that its writer may overwrite in place, so one may be torn */
    RECORD_COMMON = 4,   /* the start of a section, for any frame of the file to refer to; in the
                            place of the process, its header has the key of its payload */
    RECORD_SUMMARY = 16, /* a slice of DIR/summary; never in a node's file */
} record_kind_t;

enum {
    RECORD_ZLIB = 1,      /* the payload is a zlib stream */
    RECORD_TRUNCATED = 2, /* a section was left out, as the payload would have passed the limit */
};

/* A payload is a series of sections. Numbers are unsigned LEB128; a string is its length and its
 * bytes; a location is an object's number and an offset. A section is:
 *
 *     string name, number version, number layer, 32-bit length, that many bytes
 *
 * `layer` is 0 in the core's sections, else the writer's place, from 1, in the chain section.
 * Readers skip sections that they do not know, and fields after the last that they know.
 *
 * If the length has this bit, the bytes begin with the key of a common record, which stands for
 * that record's payload. */
#define RECORD_LENGTH_COMMON UINT32_C(0x80000000)

/* string path, string build ID (raw bytes, may be empty), number owner (strata_owner_t), number
 * file size, number modification time in seconds; until the section ends. The first section of
 * every frame that holds a location. */
#define RECORD_SECTION_OBJECTS "objects"

/* The members of record_process_t, in order. In every snapshot. */
#define RECORD_SECTION_PROCESS "process"

/* string name, string stack, number 1 for a module and 0 for another tool; until the section ends.
 * In every snapshot. */
#define RECORD_SECTION_CHAIN "chain"

/* string kind, number severity, number blame, string message, string call, location where, number
 * rank plus one. Then, unless the section ends: number identity, string key, number cause; a number
 * of related calls, each number rank plus one, string call, number shared location; a number of
 * details, each string name, number 1 if it is a text, string text, number value. In events. */
#define RECORD_SECTION_FINDING "finding"

/* number identity of a finding, number of times that it came again; until the section ends. In
 * snapshots. */
#define RECORD_SECTION_REPEATS "repeats"

/* number cause, number blame, string reason. In events. */
#define RECORD_SECTION_BLAME "blame"

/* number key, number object. A shared location is a key times 2^32 plus an offset. In events. */
#define RECORD_SECTION_SHARED "shared"

typedef enum record_state {
    RECORD_STARTING = 0, /* inside the first initialisation of MPI */
    RECORD_RUNNING,
    RECORD_EXITED,    /* `code` is the exit status */
    RECORD_ABORTED,   /* by MPI_Abort: `code` is its argument, and `where` the call */
    RECORD_SIGNALLED, /* `code` is the signal, and `where` the instruction; not the last word if a
                         handler of the program's recovered */
    RECORD_FAILED,    /* the MPI library ended the process, as it does on a fatal error; `where` is
                         the thread's latest MPI call, if known */
} record_state_t;

typedef struct record_process {
    uint64_t rank; /* plus one, or 0 if unknown */
    uint64_t size; /* of its world, or 0 if unknown */
    uint64_t state;
    uint64_t code;
    uint64_t where_object;
    uint64_t where_offset;
    uint64_t finalized;  /* 1 if MPI_Finalize, or the last MPI_Session_finalize, has returned */
    uint64_t alerted;    /* 1 if it has saved because another process of its node was dying */
    uint64_t spawned;    /* 1 if its world was made by MPI_Comm_spawn */
    uint64_t started_ns; /* the node's wall clock when it began to initialise MPI */
    uint64_t saved_ns;   /* and when it wrote this */
    uint64_t elapsed_ns; /* monotonic, from the end of initialisation to finalisation or now */
    uint64_t node;       /* launch_node() */
    uint64_t launcher;   /* launch_t's */
    uint64_t pid;
    uint64_t start_ticks; /* launch_start_ticks() */
    const char *host;
    const char *program; /* the executable's path */
    const char *mpi;     /* "Open MPI 4.1.4" */
    const char *call;    /* the MPI function that goes with `where`, or "" */

    /* The section may end before these. */
    uint64_t run;        /* equal in all launches into one directory; 0 if unknown */
    uint64_t clock_lead; /* seconds that the wall clock is ahead of the file's times; signed */
    uint64_t outlived;   /* the rank plus one that it saw die before any other of the node, or 0 */
} record_process_t;

#endif
