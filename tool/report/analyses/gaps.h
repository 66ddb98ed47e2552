/* Sections that passed their checksums and still could not be used whole. */
#ifndef TOOL_REPORT_ANALYSES_GAPS_H
#define TOOL_REPORT_ANALYSES_GAPS_H

#include "tool/report/analyses/finding.h"
#include "tool/report/archive/archive.h"

typedef struct gaps {
    map_t causes; /* of gap_t */
} gaps_t;

/* `cause` ends the sentence "the records of rank 3 ...", and must outlive the report. */
void gaps_add(gaps_t *gaps, uint32_t rank, const char *cause);

/* Whether this release reads the section's version. If not, that is a gap. */
bool gaps_check_version(gaps_t *gaps, uint32_t rank, const section_t *section, uint64_t version,
                        pool_t *pool);

void gaps_merge(gaps_t *into, const gaps_t *from);
void gaps_archive(archive_t *archive, void *gaps);
void gaps_conclude(const gaps_t *gaps, findings_t *findings, pool_t *pool);
void gaps_free(gaps_t *gaps);

#endif
