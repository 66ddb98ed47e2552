/* The order of ranks in the report's three forms. */
#ifndef TOOL_REPORT_METHODS_PROGRESS_SHOW_H
#define TOOL_REPORT_METHODS_PROGRESS_SHOW_H

#include "tool/report/methods/method.h"
#include "tool/report/methods/progress/order.h"

void order_show_text(const order_t *order, page_t *page);
void order_show_json(const order_t *order, json_t *document, size_t job);
void order_show_dot(const order_t *order, dot_t *dot);

/* "MPI_Bcast at src/main.c:40 in main" */
const char *order_show_call(const node_t *node, const page_t *page, bool narrow);

/* "in MPI_Bcast at src/main.c:40 in main", or "after" it. */
const char *order_show_position(const party_t *party, const page_t *page, bool narrow);

#endif
