/* Writes Graphviz's language: one graph, with a titled box for each picture. */
#ifndef TOOL_REPORT_WRITERS_DOT_H
#define TOOL_REPORT_WRITERS_DOT_H

#include "tool/report/writers/page.h"

#include <jansson.h>

typedef struct dot {
    page_t page;    /* for the file, and to format figures and places */
    size_t picture; /* how many have been begun */

    /* If set, nothing is written: its arrays `nodes` and `edges` take one picture, whose nodes must
     * come in the order of their numbers, from 0. */
    json_t *data;
} dot_t;

void dot_begin(dot_t *dot, const char *title);
void dot_end(dot_t *dot);

/* Nodes are numbered within their picture. Labels may hold any text, and '\n' breaks a line.
 * `label` of an edge, `colour` and `attributes` ("style=dashed") may be NULL. */
void dot_node(dot_t *dot, uint64_t node, const char *label, const char *colour,
              const char *attributes);
void dot_edge(dot_t *dot, uint64_t from, uint64_t to, const char *label, const char *attributes);

/* A light colour for each class, and the one for what is at fault. */
const char *dot_class_colour(size_t class_number);
#define DOT_FAULT_COLOUR "#f4a6a0"

#endif
