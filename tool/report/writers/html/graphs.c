/* The wait-for and progress graphs, as their methods draw them. The page lays them out. */
#include "tool/report/writers/html/html.h"

#include "tool/report/methods/hang/hang.h"

extern const method_t method_progress;

static json_t *picture_of(const sheet_t *sheet, const method_t *method)
{
    dot_t dot = {.page = sheet->page, .data = json_pack("{s:[], s:[]}", "nodes", "edges")};
    method->dot(summary_peek(sheet->summary, method), &dot);
    if (dot.picture > 0)
        return dot.data;
    json_decref(dot.data);
    return NULL;
}

json_t *html_graphs(const sheet_t *sheet)
{
    const hang_state_t *hang = summary_peek(sheet->summary, &method_hang);
    return json_pack("{s:o*, s:o, s:o*}", "waits", picture_of(sheet, &method_hang), "groupCount",
                     report_json_number(hang->groups.count), "progress",
                     picture_of(sheet, &method_progress));
}
