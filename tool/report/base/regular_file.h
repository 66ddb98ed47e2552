/* Opens files whose names come from a record or a directory listing. */
#ifndef TOOL_REPORT_BASE_REGULAR_FILE_H
#define TOOL_REPORT_BASE_REGULAR_FILE_H

#include <sys/stat.h>

/* Returns a descriptor for reading, or -1 with errno set. It refuses anything but a regular file,
 * since a pipe or a device could block the report for good. */
int regular_file_open(const char *path, struct stat *status);

#endif
