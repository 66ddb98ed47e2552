/* Keeps the models of a bounded number of ranks. */
#include "tool/report/methods/model/sample.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROOM = 1024, /* over twice as many as can stay */
};

/* The caller fills in the bytes. */
static specimen_t *make_specimen(const specimen_t *like)
{
    specimen_t *specimen = heap_resize(NULL, sizeof(*like) + like->size);
    *specimen = *like;
    specimen->owners = 1;
    specimen->chart->owners++;
    return specimen;
}

static void release(specimen_t *specimen)
{
    if (--specimen->owners > 0)
        return;
    model_chart_release(specimen->chart);
    free(specimen);
}

static int by_rank(const void *left, const void *right)
{
    return ORDER((*(specimen_t *const *)left)->rank, (*(specimen_t *const *)right)->rank);
}

static void settle(sample_t *sample)
{
    ranks_t wanted = model_leaders(&sample->standings);
    for (size_t i = 0; i < sample->kinds.items.count; i++)
        ranks_add(&wanted, ((const kind_t *)map_at(&sample->kinds.items, i))->delegate);
    specimen_t **all = sample->specimens;
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++) {
        if (ranks_contain(&wanted, all[i]->rank) && count < ROOM / 2)
            all[count++] = all[i];
        else
            release(all[i]);
    }
    sample->count = count;
    heap_sort((void *)all, count, sizeof(specimen_t *), by_rank);
    ranks_free(&wanted);
}

static chart_t *chart_of(sample_t *sample, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    graph_t graph;
    if (!graph_read(&graph, process, gaps, pool))
        return NULL;
    uint64_t digest = model_chart_digest(&graph);
    chart_t **chart = map_get(&sample->charts, &digest, sizeof(digest), sizeof(chart_t *), NULL);
    if (*chart == NULL)
        *chart = model_chart_make(&graph, &process->payload, pool);
    graph_free(&graph);
    return *chart;
}

void model_sample_add(sample_t *sample, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (process->rank == RANK_UNKNOWN || !cursor_section(&sections, "model", &section) ||
        !gaps_check_version(gaps, process->rank, &section, 1, pool))
        return;
    chart_t *chart = chart_of(sample, process, gaps, pool);
    if (chart == NULL)
        return;
    specimen_t *specimen = make_specimen(&(specimen_t){.rank = process->rank,
                                                       .host = process->record.node,
                                                       .finalized = process->record.finalized != 0,
                                                       .chart = chart,
                                                       .size = section.body.left});
    memcpy(specimen->bytes, section.body.at, specimen->size);
    scores_t scores;
    bool sound = model_score(specimen, &scores);
    if (!sound)
        gaps_add(gaps, process->rank, "hold models that make no sense");
    if (sound && scores.has_threads) {
        model_standings_add(&sample->standings, process->rank, &scores);
        model_kinds_add(&sample->kinds, process->rank, &scores);
        HEAP_PUSH(sample->specimens, sample->count) = specimen;
    } else {
        release(specimen);
    }
    free(scores.edges);
    if (sample->count >= ROOM)
        settle(sample);
}

void model_sample_merge(sample_t *into, const sample_t *from)
{
    model_standings_merge(&into->standings, &from->standings);
    model_kinds_merge(&into->kinds, &from->kinds);
    for (size_t i = 0; i < from->count; i++) {
        from->specimens[i]->owners++;
        HEAP_PUSH(into->specimens, into->count) = from->specimens[i];
    }
    if (into->count >= ROOM)
        settle(into);
}

/* The charts that an archive has held so far. */
typedef struct atlas {
    chart_t **charts;
    size_t count;
} atlas_t;

/* A chart is spelt out where it first comes. */
static chart_t *archive_chart(archive_t *archive, chart_t *chart, atlas_t *atlas)
{
    size_t number = 0;
    while (number < atlas->count && atlas->charts[number] != chart)
        number++;
    ARCHIVE_BELOW(archive, number, atlas->count + 1);
    if (number == atlas->count)
        HEAP_PUSH(atlas->charts, atlas->count) = model_chart_archive(archive, chart);
    return atlas->charts[number];
}

static void archive_specimen(archive_t *archive, void *item, void *atlas)
{
    specimen_t **specimen = item, fields = archive->reading ? (specimen_t){0} : **specimen;
    ARCHIVE_BELOW(archive, fields.rank, INT32_MAX);
    ARCHIVE_NUMBER(archive, fields.host);
    ARCHIVE_NUMBER(archive, fields.finalized);
    fields.chart = archive_chart(archive, fields.chart, atlas);
    fields.size = archive_count(archive, fields.size);
    if (archive->reading)
        *specimen = make_specimen(&fields);
    archive_bytes(archive, (*specimen)->bytes, fields.size);
}

void model_sample_archive(archive_t *archive, sample_t *sample)
{
    atlas_t atlas = {0};
    settle(sample);
    model_standings_archive(archive, &sample->standings);
    model_kinds_archive(archive, &sample->kinds);
    ARCHIVE_ARRAY(archive, sample->specimens, sample->count, archive_specimen, &atlas);
    for (size_t i = 0; archive->reading && i < atlas.count; i++)
        model_chart_release(atlas.charts[i]);
    free((void *)atlas.charts);
}

void model_sample_open(sample_t *sample)
{
    settle(sample);
    model_kinds_sort(&sample->kinds);
    for (size_t i = 0; i < sample->count; i++) {
        bool repeated = i > 0 && sample->specimens[i - 1]->rank == sample->specimens[i]->rank;
        subject_t *subject = repeated ? NULL : model_subject_read(sample->specimens[i]);
        if (subject != NULL)
            HEAP_PUSH(sample->subjects, sample->subject_count) = subject;
    }
    sample->clocks_apart = model_align_clocks(sample->subjects, sample->subject_count);
}

void model_sample_free(sample_t *sample)
{
    for (size_t i = 0; i < sample->subject_count; i++)
        model_subject_free(sample->subjects[i]);
    for (size_t i = 0; i < sample->count; i++)
        release(sample->specimens[i]);
    for (size_t i = 0; i < sample->charts.count; i++)
        model_chart_release(*(chart_t **)map_at(&sample->charts, i));
    free((void *)sample->subjects);
    free((void *)sample->specimens);
    map_free(&sample->charts);
    model_standings_free(&sample->standings);
    model_kinds_free(&sample->kinds);
}
