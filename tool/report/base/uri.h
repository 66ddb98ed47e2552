/* Paths as they stand in a URI. In that form any path is plain ASCII, and passes the pool whole. */
#ifndef TOOL_REPORT_BASE_URI_H
#define TOOL_REPORT_BASE_URI_H

/* The caller frees the results. */
char *uri_encode(const char *path);
char *uri_decode(const char *encoded);

#endif
