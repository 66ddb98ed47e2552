/* Writes the profile as a table, by RFC 4180. */
#include "tool/report/writers/exports.h"

#include "tool/report/methods/growth/growth.h"

#include <stdlib.h>
#include <string.h>

/* Some spreadsheets take the full-width forms of = + - @ for those too. */
static bool starts_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < sizeof(signs) / sizeof(*signs); i++)
        if (strncmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

/* An apostrophe keeps a cell text. Where lists are separated by semicolons, a cell begins after
 * each of those. */
static void write_text(FILE *out, const char *text)
{
    fputc(',', out);
    if (text == NULL)
        return;
    const char *quote = strpbrk(text, ",;\" ") != NULL ? "\"" : "";
    fputs(quote, out);
    for (const char *at = text; *at != '\0'; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quote, out);
}

static void write_number(FILE *out, bool known, uint64_t number)
{
    fputc(',', out);
    if (known)
        fprintf(out, "%ju", (uintmax_t)number);
}

static void write_site(FILE *out, size_t job, const profile_layer_t *layer, const tally_t *site)
{
    const place_t place = site->place != NULL ? *site->place : (place_t){0};
    fprintf(out, "%zu", job);
    write_text(out, layer->stack);
    write_number(out, true, layer->layer);
    write_text(out, site->call);
    write_text(out, place.function);
    write_text(out, place.file);
    write_number(out, place.file != NULL, place.line);
    write_text(out, place.object);
    write_number(out, place.object != NULL, place.offset);
}

static void write_figures(FILE *out, const tally_t *site)
{
    const spread_t *ns = &site->measures[MEASURE_NS];
    write_number(out, true, ns->samples);
    write_number(out, true, site->measures[MEASURE_COUNT].sum);
    write_number(out, true, site->measures[MEASURE_BYTES].sum);
    fprintf(out, ",%.9f,%.9f,%.9f,%.9f", (double)ns->sum / 1e9, (double)ns->min / 1e9,
            ns->samples > 0 ? spread_mean(ns) / 1e9 : 0, (double)ns->max / 1e9);
    write_number(out, ns->samples > 0 && ns->max_rank != RANK_UNKNOWN, ns->max_rank);
}

static void write_change(FILE *out, const compared_t *site)
{
    write_text(out, site != NULL ? growth_shift_name(site->shift) : NULL);
    if (site == NULL || site->then == NULL) {
        fputs(",,,,", out);
        return;
    }
    const place_t *place = site->then->place;
    bool has_line = place != NULL && place->file != NULL;
    write_number(out, has_line, has_line ? place->line : 0);
    fprintf(out, ",%.0f,%.0f,%.9f", site->mean[MEASURE_COUNT], site->mean[MEASURE_BYTES],
            site->mean[MEASURE_NS] / 1e9);
}

static void write_job(FILE *out, const summary_t *summary, size_t job, bool compared)
{
    const growth_t *growth = summary_peek(summary, &method_growth);
    const profile_layer_t **layers = profile_layers(&summary->profile);
    for (size_t i = 0; i < summary->profile.layers.count; i++) {
        const tally_t **sites = profile_by_time(&layers[i]->sites);
        for (size_t k = 0; k < layers[i]->sites.count; k++) {
            write_site(out, job, layers[i], sites[k]);
            write_figures(out, sites[k]);
            if (compared)
                write_change(out, growth_of(growth, sites[k]));
            fputs("\r\n", out);
        }
        free(sites);
    }
    free(layers);
    for (size_t i = 0; i < growth->changed_count; i++) {
        const compared_t *site = growth->changed[i];
        if (site->now != NULL)
            continue;
        write_site(out, job, site->layer, site->then);
        write_figures(out, &(tally_t){0});
        write_change(out, site);
        fputs("\r\n", out);
    }
}

bool report_csv_write(const view_t *view, FILE *out)
{
    const run_t *run = view->run;
    bool compared = run->baseline_count > 0;
    fprintf(out,
            "job,stack,layer,call,function,file,line,object,offset,rank_count,count,bytes,seconds,"
            "min_seconds,mean_seconds,max_seconds,max_rank%s\r\n",
            compared ? ",change,baseline_line,baseline_count,baseline_bytes,baseline_seconds" : "");
    for (size_t i = 0; i < run->jobs.count; i++)
        write_job(out, &run->jobs.items[i]->summary, i + 1, compared);
    return true;
}
