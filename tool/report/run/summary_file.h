/* The files DIR/summary and DIR/.lines: each the bytes of one archive, cut into frames. */
#ifndef TOOL_REPORT_RUN_SUMMARY_FILE_H
#define TOOL_REPORT_RUN_SUMMARY_FILE_H

#include "tool/report/reader/node_file.h"

#define SUMMARY_FILE "summary"

typedef struct summary_file {
    bool exists;
    damage_t damage;
    unsigned char *bytes; /* for the caller to free; NULL unless it is sound */
    size_t size;
} summary_file_t;

summary_file_t summary_file_read(const char *directory, const char *name);

/* Replaces the file at one stroke. Returns 0 or an errno value. */
int summary_file_write(const char *directory, const char *name, const void *bytes, size_t size);

#endif
