/* A finding that one rank writes for several, such as those of a cycle or of a minority. */
#ifndef STRATA_JOINT_H
#define STRATA_JOINT_H

#include <strata/record.h>

STRATA_BEGIN_DECLS

/* Like strata_finding_report, but about the ranks of the first `culprits` related calls, which need
 * not include this one. The first of them gives the finding its place. The report joins related
 * calls that are equal but for their rank, and leaves out culprits at the finding's own place. */
STRATA_API void strata_finding_report_joint(const strata_finding_t *finding, size_t culprits);

STRATA_END_DECLS

#endif
