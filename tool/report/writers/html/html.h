/* The report as one web page: the files of page/, with the run's data as JSON among them. Each
 * function here gives the data for the script of the same name, or NULL if the job has none.
 * All lists are capped, so that the page does not grow with the ranks. */
#ifndef TOOL_REPORT_WRITERS_HTML_HTML_H
#define TOOL_REPORT_WRITERS_HTML_HTML_H

#include "tool/report/writers/json_report.h"
#include "tool/report/writers/view.h"

bool report_html_write(const view_t *view, FILE *out);

/* One job, while its data is gathered. */
typedef struct sheet {
    const view_t *view;
    page_t page; /* to put figures and places in words */
    const summary_t *summary;
    ranks_t suspects; /* those that its findings single out */
} sheet_t;

json_t *html_findings(const view_t *view, const page_t *page);
json_t *html_stacks(const sheet_t *sheet);
json_t *html_graphs(const sheet_t *sheet);
json_t *html_flows(const sheet_t *sheet);
json_t *html_regions(const sheet_t *sheet);
json_t *html_heat(const sheet_t *sheet);
json_t *html_matrix(const sheet_t *sheet);
json_t *html_profile(const sheet_t *sheet);
json_t *html_curves(const sheet_t *sheet);

/* Other reals are written with four digits; this keeps the whole part. Null if it is not finite. */
json_t *html_figure(double value);

/* Both give NULL for nothing. */
static inline const char *html_place(const page_t *page, const place_t *place)
{
    return place != NULL ? page_place(page, place, false) : NULL;
}

static inline const char *html_ranks(const page_t *page, const ranks_t *ranks)
{
    return ranks->count > 0 ? ranks_phrase(ranks, page->pool) : NULL;
}

/* Takes over the array, and gives NULL for an empty one. */
static inline json_t *html_unless_empty(json_t *array)
{
    if (json_array_size(array) > 0)
        return array;
    json_decref(array);
    return NULL;
}

#endif
