/* Which run this process belongs to, so that a report can tell a file that has strayed. */
#ifndef CORE_IDENTITY_H
#define CORE_IDENTITY_H

#include <stdint.h>

/* That which `strata run` gave, else the directory's, else this job's. The directory is marked with
 * it for later launches. */
uint64_t identity_of_run(const char *directory);

#endif
