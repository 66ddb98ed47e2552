/* The file DIR/summary: the bytes of one archive, cut into frames. */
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

summary_file_t summary_file_read(const char *directory);

/* Replaces the file at one stroke. Returns 0 or an errno value. */
int summary_file_write(const char *directory, const void *bytes, size_t size);

#endif
