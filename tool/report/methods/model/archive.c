/* Writes and reads a subject, without the sums that model_subject_assemble makes. */
#include "tool/report/methods/model/assemble.h"

#include "tool/report/base/heap.h"

/* Above all that a record can give, and low enough for sums and squares to stay finite. */
static const double ceiling = 1e100;

static void archive_amount(archive_t *archive, double *amount)
{
    archive_double(archive, amount);
    if (!archive_require(archive, *amount >= 0 && *amount < ceiling))
        *amount = 0;
}

#define ARCHIVE_AMOUNTS(archive, ...)                                                              \
    do {                                                                                           \
        double *amounts[] = {__VA_ARGS__};                                                         \
        for (size_t i = 0; i < sizeof(amounts) / sizeof(*amounts); i++)                            \
            archive_amount((archive), amounts[i]);                                                 \
    } while (0)

static void archive_node(archive_t *archive, node_t *node)
{
    archive_text(archive, &node->call);
    if (node->call == NULL)
        return;
    ARCHIVE_NUMBER(archive, node->key);
    ARCHIVE_NUMBER(archive, node->build);
    archive_place(archive, &node->where);
    ARCHIVE_NUMBER(archive, node->polls);
}

static void archive_shares(archive_t *archive, uint8_t *shares)
{
    size_t first = 0, end = MODEL_BUCKETS;
    while (end > 0 && shares[end - 1] == 0)
        end--;
    while (first < end && shares[first] == 0)
        first++;
    ARCHIVE_BELOW(archive, end, MODEL_BUCKETS + 1);
    ARCHIVE_BELOW(archive, first, end + 1);
    archive_bytes(archive, shares + first, end - first);
}

/* The visit is stored by its number within the cell. */
static void archive_timing(archive_t *archive, timing_t *timing, double before)
{
    double visit = timing->visit - before;
    ARCHIVE_AMOUNTS(archive, &timing->count, &timing->sum, &timing->squares, &timing->least,
                    &timing->most, &timing->began, &visit);
    archive_require(archive, timing->count == 0 || timing->count >= 1);
    timing->visit = archive->reading ? visit : timing->visit;
    ARCHIVE_NUMBER(archive, timing->phase);
    archive_shares(archive, timing->shares);
}

static void archive_cell(archive_t *archive, void *item, void *track)
{
    cell_t *cell = item;
    ARCHIVE_BELOW(archive, cell->window, ((const track_t *)track)->window_count);
    ARCHIVE_AMOUNTS(archive, &cell->slept, &cell->lost, &cell->in_files, &cell->peak_slept,
                    &cell->peak_lost, &cell->blocked);
    archive_timing(archive, &cell->gap, cell->before);
    archive_timing(archive, &cell->call, cell->before);
    archive_require(archive, cell->gap.count > 0);
}

static void archive_series(archive_t *archive, void *item, void *track)
{
    series_t *series = item;
    archive_node(archive, &series->from);
    archive_node(archive, &series->to);
    series->key = model_edge_key(&series->from, &series->to);
    ARCHIVE_ARRAY(archive, series->cells, series->cell_count, archive_cell, track);
    archive_require(archive,
                    series->from.call != NULL && series->to.call != NULL && series->cell_count > 0);
    for (size_t i = 1; i < series->cell_count; i++)
        archive_require(archive, series->cells[i - 1].window < series->cells[i].window);
}

static void archive_window(archive_t *archive, void *item, void *context)
{
    (void)context;
    window_t *window = item;
    ARCHIVE_BELOW(archive, window->cut, CUT_TIME + 1);
    archive_node(archive, &window->head);
    ARCHIVE_AMOUNTS(archive, &window->began, &window->ended, &window->others, &window->others_woke);
    archive_require(archive, window->began <= window->ended);
    ARCHIVE_NUMBER(archive, window->first_phase);
    ARCHIVE_NUMBER(archive, window->last_phase);
    ARCHIVE_NUMBER(archive, window->others_phase);
}

static void archive_position(archive_t *archive, position_t *position)
{
    archive_node(archive, &position->node);
    ARCHIVE_NUMBER(archive, position->inside);
    ARCHIVE_AMOUNTS(archive, &position->now, &position->since, &position->moved, &position->slept,
                    &position->lost);
    archive_require(archive, position->since <= position->now && position->moved <= position->now);
    ARCHIVE_NUMBER(archive, position->phase);
}

static void archive_track(archive_t *archive, void *item, void *context)
{
    track_t *track = item;
    archive_position(archive, &track->position);
    archive_require(archive, ARCHIVE_NUMBER(archive, track->phase_stride) > 0);
    ARCHIVE_ARRAY(archive, track->windows, track->window_count, archive_window, context);
    archive_require(archive, track->window_count > 0 && track->window_count <= MODEL_MOST_WINDOWS);
    for (size_t i = 1; i < track->window_count; i++)
        archive_require(archive, track->windows[i - 1].ended == track->windows[i].began);
    ARCHIVE_ARRAY(archive, track->series, track->series_count, archive_series, track);
    for (size_t i = 1; i < track->series_count; i++)
        archive_require(archive, track->series[i - 1].key < track->series[i].key);
}

subject_t *model_subject_archive(archive_t *archive, subject_t *subject)
{
    if (archive->reading) {
        subject = heap_zeroed(sizeof(*subject));
        subject->owners = 1;
    }
    ARCHIVE_BELOW(archive, subject->rank, INT32_MAX);
    ARCHIVE_NUMBER(archive, subject->finalized);
    ARCHIVE_NUMBER(archive, subject->last_phase);
    ARCHIVE_NUMBER(archive, subject->options.histograms);
    ARCHIVE_NUMBER(archive, subject->options.clusters);
    archive_amount(archive, &subject->options.least);
    ARCHIVE_ARRAY(archive, subject->tracks, subject->track_count, archive_track, NULL);
    if (!archive->reading)
        return subject;
    if (!archive_require(archive,
                         subject->track_count > 0 && subject->track_count <= MODEL_MOST_TRACKS)) {
        model_subject_release(subject);
        return NULL;
    }
    model_subject_assemble(subject);
    return subject;
}
