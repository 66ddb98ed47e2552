/* Creates run directories. */
#ifndef RECORD_DIRECTORY_H
#define RECORD_DIRECTORY_H

#include "record/launch.h"

#include <limits.h>

/* All of these return 0 or an errno value, and leave an absolute path in `path` either way. */

/* Creates the directory `name` and its parents, unless they exist. */
int run_directory_create(const char *name, char path[PATH_MAX]);

/* Creates a new strata-PROGRAM-TIME in the working directory. */
int run_directory_create_new(const char *program, char path[PATH_MAX]);

/* As run_directory_create_new, but all ranks of the job get the same one. They meet at a hidden
 * link, which run_directory_release removes. */
int run_directory_agree(const char *program, const launch_t *launch, char path[PATH_MAX]);

/* Call it once every rank has been through run_directory_agree. Safe in a signal handler. */
void run_directory_release(const char *path, const launch_t *launch);

#endif
