/* The file that a node's processes share. The kernel makes each append whole, so they need no lock
 * and no leader. All but the first function are safe in a signal handler. */
#ifndef CORE_NODE_FILE_H
#define CORE_NODE_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* These return 0 or an errno value. */
int node_file_open(const char *directory, const char *host, uint64_t node);
const char *node_file_path(void);
int node_file_append(const void *frame, size_t size);

/* Both give 0 on an error. */
off_t node_file_size(void);
size_t node_file_peek(void *into, size_t size, off_t offset);

/* Overwrites the frame at `*offset`; if that is negative, appends it and notes where. One thread at
 * a time. */
int node_file_place(const void *frame, size_t size, off_t *offset);

/* Sleeps. Returns true, early, if a process of the node calls node_file_alert. */
bool node_file_wait(long milliseconds);

/* Wakes all who wait, and gives them a moment to come back to waiting. */
void node_file_alert(void);

#endif
