/* Words the module's two findings. */
#ifndef TYPES_FINDINGS_H
#define TYPES_FINDINGS_H

#include "compare.h"

typedef struct finding finding_t;

/* They give one allocation, or NULL. */
finding_t *finding_of_misfit(const object_t *object, const access_t *access, misfit_t misfit);
finding_t *finding_of_overrun(const object_t *object, const access_t *access, bool proven);

/* Again and again, if it repeats. It ignores NULL. */
void finding_report(const finding_t *finding);

#endif
