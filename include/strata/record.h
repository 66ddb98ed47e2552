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

/* The section that a module's `save` is writing. These four are safe in a signal handler. */
typedef struct strata_record strata_record_t;

STRATA_API void strata_record_number(strata_record_t *record, uint64_t value);
STRATA_API void strata_record_string(strata_record_t *record, const char *text);
STRATA_API void strata_record_bytes(strata_record_t *record, const void *bytes, size_t size);
STRATA_API void strata_record_location(strata_record_t *record, strata_location_t location);

/* Says that what the section holds so far is often equal on many ranks, and seldom changes. The
 * ranks of a node then save it once between them. Safe in a signal handler. */
STRATA_API void strata_record_common(strata_record_t *record);

/* Saves now what would be saved within seconds. Not for `save` itself, nor for signal handlers. */
STRATA_API void strata_record_flush(void);

/* Writes what the modules with these names would save now, as an event, which no later save
 * supersedes. The list ends with NULL. The same limits hold. */
STRATA_API void strata_record_keep(const char *const *modules);

/* The absolute path of this node's file, or NULL until the process records. A module may keep one
 * file of its own per node beside it. */
STRATA_API const char *strata_record_path(void);

typedef enum strata_severity {
    STRATA_WARNING = 0, /* inference, statistics, or code that is only unsafe */
    STRATA_ERROR,       /* proven */
} strata_severity_t;

typedef enum strata_blame {
    STRATA_BLAME_UNKNOWN = 0,
    STRATA_BLAME_APPLICATION,
    STRATA_BLAME_LIBRARY,
} strata_blame_t;

/* A location in a form that another rank of the job may put in a finding, whatever program that one
 * runs. 0 means unknown. */
typedef uint64_t strata_shared_location_t;

/* The first call for each binary writes what the report needs to find it, so a crash loses nothing.
 * Later ones take a few instructions. Not for signal handlers. */
STRATA_API strata_shared_location_t strata_location_share(strata_location_t location);

/* Another call that has a part in a finding, such as the send of a bad message. */
typedef struct strata_related {
    int rank;         /* in the world; negative if unknown */
    const char *call; /* or NULL */
    strata_shared_location_t where;
} strata_related_t;

/* One more key of a finding in the JSON report. Say it in the message too. */
typedef struct strata_detail {
    const char *name;
    const char *text; /* NULL if it is a number */
    int64_t number;
} strata_detail_t;

/* Something that the report should say about this rank. New members are added at the end. */
typedef struct strata_finding {
    size_t size;      /* sizeof(strata_finding_t) */
    const char *kind; /* one of the kinds in docs/report.md */
    strata_severity_t severity;
    strata_blame_t blame;
    const char *message;
    const char *call; /* the MPI function concerned, or NULL */
    strata_location_t where;

    const strata_related_t *related;
    size_t related_count;
    const strata_detail_t *details;
    size_t detail_count;

    /* Names the fault, in the place of the message, when findings are compared. The report shows
     * the message and details of the first. NULL if the message is the same for every repeat. */
    const char *key;

    uint64_t cause; /* for strata_finding_blame, or 0 */
} strata_finding_t;

/* Writes the finding before it returns, so it survives a call that then ends the job. Repeats are
 * only counted, and saved with the modules' data. The report merges the findings of all ranks that
 * are equal in kind, severity, blame, key, calls and places. Not for signal handlers. */
STRATA_API void strata_finding_report(const strata_finding_t *finding);

/* For a rank that knows better than the one that found a fault: all findings of the job with this
 * cause, earlier or later, get this blame, and `reason` is added to their message. */
STRATA_API void strata_finding_blame(uint64_t cause, strata_blame_t blame, const char *reason);

STRATA_END_DECLS

#endif
