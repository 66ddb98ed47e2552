/* What a section of the module `profile` holds before its rows. docs/profile.md has the layout. */
#ifndef TOOL_REPORT_READER_PROFILE_HEAD_H
#define TOOL_REPORT_READER_PROFILE_HEAD_H

#include "tool/report/reader/cursor.h"

enum {
    PROFILE_VERSION = 2 /* the latest; all from 1 are read */
};

typedef struct profile_head {
    uint64_t phases;
    uint64_t first_folded;
    uint64_t mpi_ns;
    bool has_times; /* of phases, which version 1 lacks */
    cursor_t ended; /* two numbers for each phase that has ended: its time, and that in MPI */
    cursor_t peers; /* for profile_next_peer */
} profile_head_t;

typedef struct profile_peer {
    uint32_t rank;
    uint64_t messages, bytes;
} profile_peer_t;

static inline bool profile_is_readable(const section_t *section)
{
    return section->version >= 1 && section->version <= PROFILE_VERSION;
}

/* Leaves the section's body at its rows. If the body fails, there are no phases and no peers. */
profile_head_t profile_head_read(section_t *section);

/* False after the last. It passes over those that are no rank of a world of `size`. */
bool profile_next_peer(cursor_t *peers, uint32_t own_rank, uint32_t size, profile_peer_t *peer);

#endif
