/* Lays out text for a terminal: paragraphs, tables and figures with units. */
#ifndef TOOL_REPORT_WRITERS_PAGE_H
#define TOOL_REPORT_WRITERS_PAGE_H

#include "tool/report/base/pool.h"
#include "tool/report/symbols/symbols.h"

#include <stdio.h>

typedef enum detail {
    DETAIL_BRIEF,  /* after a run */
    DETAIL_SCREEN, /* about one screen */
    DETAIL_ALL,
} detail_t;

/* What gives way when a report would not fit a screen. */
typedef enum squeeze {
    SQUEEZE_NOTHING,
    SQUEEZE_LISTS,    /* they are about halved */
    SQUEEZE_FINDINGS, /* lists are as after a run, and only the first finding has details */
    SQUEEZE_SECTIONS, /* the methods' parts are left out, if there is a finding */
    SQUEEZE_MOST,     /* two findings, and a source line without its neighbours */
} squeeze_t;

typedef struct page {
    FILE *out;
    pool_t *pool;
    detail_t detail;
    bool terminal;
    bool styled;
    bool shortened; /* something was left out that --all shows */
    squeeze_t squeeze;
    size_t rows, columns; /* of the screen */
} page_t;

typedef enum style {
    STYLE_HEADING,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_ADVICE,
    STYLE_FAINT,
} style_t;

page_t page_open(FILE *out, detail_t detail, pool_t *pool);

static inline bool page_is_brief(const page_t *page)
{
    return page->detail == DETAIL_BRIEF || page->squeeze >= SQUEEZE_LISTS;
}

/* The lines that a text takes on a terminal that wide. */
size_t page_height(const char *text, size_t columns);

/* How many of `count` items to show, given the limits of the first two levels of detail. */
size_t page_limit(page_t *page, size_t count, size_t brief, size_t screen);

void page_styled(const page_t *page, style_t style, const char *text);

/* Ends a line that has reached `column` with the text. On a terminal it is broken between words;
 * in a file it stays one line, for grep. */
void page_paragraph(const page_t *page, size_t column, const char *text);

/* Prints `rows` rows of cells, the first being the heading. `align` has an 'l' or an 'r' for each
 * column. */
void page_table(const page_t *page, const char *align, const char *const *cells, size_t rows);

/* These return strings of the pool. */
const char *page_count(const page_t *page, uint64_t count);
const char *page_counted(const page_t *page, uint64_t count, const char *noun);
const char *page_bytes(const page_t *page, uint64_t bytes);
const char *page_time(const page_t *page, double ns);
const char *page_percent(const page_t *page, double part, double whole);

/* "src/solver.c:41 in refine". `narrow` shortens long paths and names, for a table. */
const char *page_place(const page_t *page, const place_t *place, bool narrow);

#endif
