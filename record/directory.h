/* Creates run directories. */
#ifndef RECORD_DIRECTORY_H
#define RECORD_DIRECTORY_H

#include "record/launch.h"

#include <limits.h>

/* The variable in which `strata run` gives all its launches one identity, in hexadecimal. */
#define RUN_VARIABLE "STRATA_RUN"

/* The path of the file that holds the identity of the directory's run. False if it is too long. */
bool run_directory_marker(const char *directory, char path[PATH_MAX]);

/* What that file holds, or 0. */
uint64_t run_directory_identity(const char *directory);

/* The next three return 0 or an errno value, and leave an absolute path in `path` either way. */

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
