/* The sends that may wait only because of the header that `check` puts on them. */
#ifndef TOOL_REPORT_METHODS_CHECK_MARGIN_H
#define TOOL_REPORT_METHODS_CHECK_MARGIN_H

#include "tool/report/base/map.h"
#include "tool/report/methods/method.h"

/* Reads the rest of the section into a map by place. */
void margins_read(map_t *margins, cursor_t *body, const payload_t *payload, pool_t *pool);
void margins_merge(map_t *into, const map_t *from);
void margins_archive(archive_t *archive, map_t *margins);

/* Adds a sentence to each finding of a hang in which such a send waits. */
void margins_explain(const map_t *margins, findings_t *findings, pool_t *pool);

#endif
