/* Shows who waits for whom, as text, JSON and a picture. */
#include "tool/report/methods/hang/hang.h"

#include "tool/report/base/heap.h"
#include "tool/report/writers/json_report.h"

#include <stdlib.h>

enum {
    DRAWN_GROUPS = 64
};

static const char *const role_names[ROLES] = {"missing", "silent", "moving",   "computing",
                                              "waiting", "in MPI", "starting", "done"};

static const char *deed_of(const group_t *group)
{
    return group->related.call != NULL ? group->related.call : role_names[group->role];
}

void hang_write_waits(const hang_state_t *state, page_t *page)
{
    size_t shown = page_limit(page, state->groups.count, 6, 12);
    if (shown == 0)
        return;
    fputc('\n', page->out);
    page_styled(page, STYLE_HEADING, "Who waits for whom");
    fputc('\n', page->out);
    for (size_t i = 0; i < shown; i++) {
        const related_t *related = &state->groups.items[i].related;
        fprintf(page->out, "  %s: %s", ranks_phrase(&related->ranks, page->pool),
                deed_of(&state->groups.items[i]));
        if (related->awaited.phrase != NULL)
            fprintf(page->out, " (%s)", related->awaited.phrase);
        if (related->where != NULL)
            fprintf(page->out, ", at %s", page_place(page, related->where, true));
        fputc('\n', page->out);
    }
    if (shown < state->groups.count)
        fprintf(page->out, "  and %s\n",
                page_counted(page, state->groups.count - shown, "more group"));
}

/* The findings say most of it. */
void hang_write_text(const void *state, page_t *page)
{
    if (page->detail == DETAIL_ALL)
        hang_write_waits(state, page);
}

void hang_write_json(const void *state, json_t *document, size_t job)
{
    const groups_t *groups = &((const hang_state_t *)state)->groups;
    for (size_t i = 0; i < groups->count; i++) {
        json_t *entry = report_json_related(&groups->items[i].related);
        report_json_set(entry, "state", json_string(role_names[groups->items[i].role]));
        if (job > 0)
            report_json_set(entry, "job", report_json_number(job));
        json_array_append_new(method_json_array(document, "waits"), entry);
    }
}

static void draw_group(dot_t *dot, size_t index, const group_t *group)
{
    const related_t *related = &group->related;
    char *label =
        heap_format("%s\n%s", ranks_phrase(&related->ranks, dot->page.pool), deed_of(group));
    if (related->awaited.phrase != NULL)
        heap_append(&label, "\n%s", related->awaited.phrase);
    if (related->where != NULL)
        heap_append(&label, "\n%s", page_place(&dot->page, related->where, true));
    dot_node(dot, index, label, group->named ? DOT_FAULT_COLOUR : NULL, NULL);
    free(label);
}

void hang_write_dot(const void *state, dot_t *dot)
{
    const groups_t *groups = &((const hang_state_t *)state)->groups;
    size_t count = groups->count < DRAWN_GROUPS ? groups->count : DRAWN_GROUPS;
    if (count == 0)
        return;
    dot_begin(dot, "Who waits for whom");
    for (size_t i = 0; i < count; i++)
        draw_group(dot, i, &groups->items[i]);
    for (size_t i = 0; i < count; i++) {
        const group_t *waiter = &groups->items[i];
        const char *peers = waiter->related.awaited.peers;
        bool for_any = peers != NULL && waiter->awaits.count == 0;
        for (size_t k = 0; k < count; k++) {
            if (ranks_overlap(&waiter->awaits, &groups->items[k].related.ranks))
                dot_edge(dot, i, k, NULL, NULL);
            else if (for_any && k != i)
                dot_edge(dot, i, k, NULL, "style=dashed");
        }
    }
    dot_end(dot);
}
