/* Writes the frame of the graph, and has each method draw in it. */
#include "tool/report/writers/dot_report.h"

bool report_dot_write(const view_t *view, FILE *out)
{
    const run_t *run = view->run;
    dot_t dot = {.page = {.out = out, .pool = run->pool, .detail = DETAIL_ALL}};
    fputs("digraph strata {\n"
          "  graph [fontname=Helvetica, labelloc=t, color=gray];\n"
          "  node [fontname=Helvetica, shape=box, style=\"filled,rounded\", fillcolor=white];\n"
          "  edge [fontname=Helvetica, fontsize=11];\n",
          out);
    for (size_t i = 0; i < run->jobs.count; i++)
        for (const method_t *const *method = methods_all(); *method != NULL; method++)
            if ((*method)->dot != NULL)
                (*method)->dot(summary_peek(&run->jobs.items[i]->summary, *method), &dot);
    fputs("}\n", out);
    if (dot.picture == 0)
        fputs("strata: warning: this run has nothing to draw, so its graph is empty\n", stderr);
    return true;
}
