/* Names temporary files so that those of a killed process can be found and removed later. */
#ifndef RECORD_SCRATCH_H
#define RECORD_SCRATCH_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* $TMPDIR, or /tmp. */
const char *scratch_folder(void);

/* A name in `folder` for a file, or a folder of files, that is needed while `owner` lives. False if
 * it would be too long. */
bool scratch_name(const char *folder, pid_t owner, const char *suffix, char path[PATH_MAX]);

/* What follows the scratch folder in the path of a file within one; else the whole path. Safe in a
 * signal handler. */
const char *scratch_strip(const char *path);

/* Removes a file, or a folder and its files. */
void scratch_remove(const char *path);

/* Removes what this user's processes on this node have left in `folder`, if they have ended. */
void scratch_sweep(const char *folder);

#endif
