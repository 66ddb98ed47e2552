/* The comparison's part of the text and of the JSON report. */
#include "tool/report/methods/growth/growth.h"

#include "tool/report/base/heap.h"
#include "tool/report/writers/json_report.h"

#include <math.h>
#include <stdlib.h>

enum {
    COLUMNS = 6,
    SHIFTS = SHIFT_VANISHED + 1,
};

static const char *const measure_names[MEASURE_LIMIT] = {"count", "bytes", "seconds"};

const char *growth_shift_name(shift_t shift)
{
    static const char *const names[SHIFTS] = {"same", "grew", "shrank", "new", "vanished"};
    return names[shift];
}

static const char *figure(const page_t *page, double value, measure_t measure)
{
    if (measure == MEASURE_NS)
        return page_time(page, value);
    if (measure == MEASURE_COUNT && value < 10)
        return pool_format(page->pool, "%.3g", value);
    uint64_t whole = (uint64_t)fmin(value + 0.5, 0x1p63);
    return measure == MEASURE_COUNT ? page_count(page, whole) : page_bytes(page, whole);
}

/* "4.00 s (2.0x)". Runs of different sizes are compared by their mean ranks. */
static const char *cell_of(const growth_t *growth, const page_t *page, const compared_t *site,
                           measure_t measure)
{
    bool per_rank = growth->ranks != growth->baseline_ranks;
    double now = growth_now(site, measure) / (per_rank ? growth->ranks : 1);
    double then = site->mean[measure] / (per_rank ? growth->baseline_ranks : 1);
    const char *text = figure(page, site->now != NULL ? now : then, measure);
    if (site->now == NULL || site->then == NULL || fabs(now - then) <= 0.05 * then)
        return text;
    if (then == 0)
        return pool_format(page->pool, "%s (from 0)", text);
    double factor = now / then;
    return pool_format(page->pool, "%s (%.*fx)", text, (factor < 0.95) + (factor < 9.95), factor);
}

static const char *place_cell(const page_t *page, const compared_t *site, bool layered)
{
    const place_t *place = growth_site(site)->place;
    const place_t *before = site->then != NULL ? site->then->place : NULL;
    char *text = heap_format("%s", page_place(page, place, page->detail != DETAIL_ALL));
    if (place != NULL && before != NULL && before->line > 0 && before->line != place->line)
        heap_append(&text, ", was line %u", before->line);
    if (layered)
        heap_append(&text, " (stack %s)", site->layer->stack);
    return pool_take(page->pool, text);
}

static void write_headline(const growth_t *growth, const page_t *page, const size_t *counts)
{
    char *text = heap_format(" %s", growth->baselines[0]);
    if (growth->baseline_count > 1)
        heap_append(&text, " and %zu more", growth->baseline_count - 1);
    if (growth->ranks != growth->baseline_ranks)
        heap_append(&text, " (of %s, so figures are per rank)",
                    page_counted(page, growth->baseline_ranks, "rank"));
    heap_append(&text, ": %s, from %s; %s grew", page_time(page, growth->elapsed_ns),
                page_time(page, growth->baseline_elapsed_ns),
                counts[SHIFT_GREW] > 0 ? page_counted(page, counts[SHIFT_GREW], "call site")
                                       : "no call site");
    for (shift_t shift = SHIFT_SHRANK; shift <= SHIFT_VANISHED; shift++)
        if (counts[shift] > 0)
            heap_append(&text, ", %s %s", page_count(page, counts[shift]),
                        growth_shift_name(shift));
    fputc('\n', page->out);
    page_styled(page, STYLE_HEADING, "Compared with");
    page_paragraph(page, sizeof("Compared with") - 1, pool_take(page->pool, text));
}

/* What grew or is new comes first. Of what shrank, a short report has only the number. */
static void write_sites(const growth_t *growth, page_t *page, const size_t *counts, bool whole)
{
    size_t gains = counts[SHIFT_GREW] + counts[SHIFT_NEW];
    size_t left[] = {whole ? gains : page_limit(page, gains, 3, 8),
                     whole ? growth->changed_count
                           : page_limit(page, counts[SHIFT_VANISHED], 1, 3)};
    bool layered = false;
    for (size_t i = 0; i < growth->sites.count; i++)
        layered |= ((const compared_t *)map_at(&growth->sites, i))->layer !=
                   ((const compared_t *)map_at(&growth->sites, 0))->layer;

    static const char *const heading[COLUMNS] = {"Change", "Call site", "Count",
                                                 "Bytes",  "Time",      "Where"};
    const char **cells = heap_zeroed((growth->changed_count + 1) * sizeof(heading)), **cell = cells;
    for (size_t i = 0; i < COLUMNS; i++)
        *cell++ = heading[i];
    for (size_t i = 0; i < 2 * growth->changed_count; i++) {
        bool losses = i >= growth->changed_count;
        const compared_t *site = growth->changed[losses ? 2 * growth->changed_count - 1 - i : i];
        if (losses == (site->shift == SHIFT_GREW || site->shift == SHIFT_NEW) ||
            left[losses] == 0 || (site->shift == SHIFT_SHRANK && !whole))
            continue;
        left[losses]--;
        *cell++ = growth_shift_name(site->shift);
        *cell++ = growth_site(site)->call;
        for (measure_t measure = 0; measure < MEASURE_LIMIT; measure++)
            *cell++ = cell_of(growth, page, site, measure);
        *cell++ = place_cell(page, site, layered);
    }
    page->shortened |= !whole && counts[SHIFT_SHRANK] > 0;
    if (cell > cells + COLUMNS)
        page_table(page, "llrrrl", cells, (size_t)(cell - cells) / COLUMNS);
    free(cells);
}

void growth_write_text(const growth_t *growth, page_t *page, bool whole)
{
    size_t counts[SHIFTS] = {0};
    for (size_t i = 0; i < growth->changed_count; i++)
        counts[growth->changed[i]->shift]++;
    if (growth->baseline_count > 0) {
        write_headline(growth, page, counts);
        write_sites(growth, page, counts, whole);
    }
    if (growth->note != NULL)
        page_paragraph(page, 0, pool_format(page->pool, "note: %s", growth->note));
}

static void add_place(json_t *object, const place_t *place)
{
    if (place != NULL)
        report_json_set(object, place->application ? "where" : "caller", report_json_place(place));
}

static json_t *figures_of(const double *figures, const place_t *place)
{
    json_t *object = json_object();
    for (measure_t i = 0; i < MEASURE_LIMIT; i++)
        report_json_set(object, measure_names[i],
                        i == MEASURE_NS
                            ? json_real(figures[i] / 1e9)
                            : report_json_number((uint64_t)fmin(figures[i] + 0.5, 0x1p63)));
    add_place(object, place);
    return object;
}

void growth_annotate(json_t *row, const compared_t *site)
{
    if (site == NULL)
        return;
    report_json_set(row, "change", json_string(growth_shift_name(site->shift)));
    json_t *grew = site->shift == SHIFT_GREW ? json_array() : NULL;
    for (measure_t i = 0; i < MEASURE_LIMIT; i++)
        if (site->grew[i])
            json_array_append_new(grew, json_string(measure_names[i]));
    report_json_set(row, "grew", grew);
    if (site->then == NULL)
        return;
    json_t *before = figures_of(site->mean, site->then->place);
    report_json_set(before, "guessed", site->guessed ? json_true() : NULL);
    report_json_set(row, "baseline", before);
}

static json_t *site_object(const compared_t *site)
{
    double now[MEASURE_LIMIT];
    for (measure_t i = 0; i < MEASURE_LIMIT; i++)
        now[i] = growth_now(site, i);
    json_t *object =
        json_pack("{s:s, s:s}", "stack", site->layer->stack, "call", growth_site(site)->call);
    json_t *figures = figures_of(now, growth_site(site)->place);
    json_object_update(object, figures);
    json_decref(figures);
    growth_annotate(object, site);
    return object;
}

void growth_write_json(const void *state, json_t *document, size_t job)
{
    const growth_t *growth = state;
    if (growth->baseline_count == 0)
        return;
    json_t *baselines = json_array(), *sites = json_array();
    for (size_t i = 0; i < growth->baseline_count; i++)
        json_array_append_new(baselines, json_string(growth->baselines[i]));
    for (size_t i = 0; i < growth->changed_count; i++)
        json_array_append_new(sites, site_object(growth->changed[i]));
    json_t *object =
        json_pack("{s:o, s:o, s:f, s:o, s:s*}", "baselines", baselines, "ranks",
                  report_json_number(growth->baseline_ranks), "seconds",
                  growth->baseline_elapsed_ns / 1e9, "sites", sites, "note", growth->note);
    report_json_set(object, "job", job > 0 ? report_json_number(job) : NULL);
    json_array_append_new(method_json_array(document, "comparisons"), object);
}
