/* How a module leaves results in the run directory. docs/records.md describes the format. */
#ifndef STRATA_RECORD_H
#define STRATA_RECORD_H

#include <strata/base.h>

STRATA_BEGIN_DECLS

/* Whose code an address belongs to. */
typedef enum strata_owner {
    STRATA_OWNER_UNKNOWN = 0,
    STRATA_OWNER_APPLICATION,
    STRATA_OWNER_MPI,     /* the library, its plug-ins and its language bindings */
    STRATA_OWNER_TOOL,    /* Strata, a layer, or a wrapper compiled into the program */
    STRATA_OWNER_RUNTIME, /* the C, C++, Fortran and OpenMP runtimes */
} strata_owner_t;

/* An address in a form that outlives the process. All zero means unknown. */
typedef struct strata_location {
    uint32_t object; /* from 1, in the table of binaries that every record carries */
    uint64_t offset; /* the address as that binary's own symbols count it */
} strata_location_t;

/* Slow, and not for signal handlers: call it once per address. `location` may be NULL. To name a
 * call, pass its return address minus one. */
STRATA_API strata_owner_t strata_locate(const void *address, strata_location_t *location);

/* The section that a module's `save` is writing. These three are safe in a signal handler. */
typedef struct strata_record strata_record_t;

STRATA_API void strata_record_number(strata_record_t *record, uint64_t value);
STRATA_API void strata_record_string(strata_record_t *record, const char *text);
STRATA_API void strata_record_location(strata_record_t *record, strata_location_t location);

/* Saves now what would be saved within seconds. Not for `save` itself, nor for signal handlers. */
STRATA_API void strata_record_flush(void);

typedef enum strata_severity {
    STRATA_WARNING = 0, /* inference, statistics, or code that is only unsafe */
    STRATA_ERROR,       /* proven */
} strata_severity_t;

typedef enum strata_blame {
    STRATA_BLAME_UNKNOWN = 0,
    STRATA_BLAME_APPLICATION,
    STRATA_BLAME_LIBRARY,
} strata_blame_t;

/* Something that the report should say about this rank. New members are added at the end. */
typedef struct strata_finding {
    size_t size;      /* sizeof(strata_finding_t) */
    const char *kind; /* one of the kinds in docs/report.md */
    strata_severity_t severity;
    strata_blame_t blame;
    const char *message;
    const char *call; /* the MPI function concerned, or NULL */
    strata_location_t where;
} strata_finding_t;

/* Writes the finding before it returns, so it survives a call that then ends the job. The report
 * merges equal findings of all ranks. Not for signal handlers. */
STRATA_API void strata_finding_report(const strata_finding_t *finding);

STRATA_END_DECLS

#endif
