/* Decodes the section "model", which docs/model.md describes. */
#include "tool/report/methods/model/assemble.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

typedef struct decoder {
    cursor_t body;
    const chart_t *chart;
    double epoch;
} decoder_t;

static double amount(decoder_t *decoder)
{
    return (double)cursor_number(&decoder->body);
}

static double moment(decoder_t *decoder)
{
    return decoder->epoch + amount(decoder);
}

static node_t read_node(decoder_t *decoder)
{
    uint64_t number = cursor_number(&decoder->body);
    return decoder->chart->nodes[number < decoder->chart->node_count ? number : 0];
}

static void read_buckets(decoder_t *decoder, timing_t *timing)
{
    double times[MODEL_BUCKETS] = {0}, all = 0;
    uint64_t first = cursor_number(&decoder->body), count = cursor_number(&decoder->body);
    decoder->body.failed |= first > MODEL_BUCKETS || count > MODEL_BUCKETS - first;
    for (uint64_t i = first; !decoder->body.failed && i < first + count; i++)
        all += times[i] = ldexp(amount(decoder), (int)i);
    for (size_t i = 0; i < MODEL_BUCKETS && all > 0; i++)
        timing->shares[i] = (uint8_t)lround(MODEL_FULL_SHARE * times[i] / all);
}

static timing_t read_timing(decoder_t *decoder)
{
    const double second_bucket = 256;
    timing_t timing = {.count = amount(decoder)};
    if (timing.count == 0)
        return timing;
    timing.least = timing.most = timing.sum = amount(decoder);
    timing.began = moment(decoder);
    timing.phase = cursor_number(&decoder->body);
    timing.visit = amount(decoder);
    double mean = timing.sum / timing.count, deviation = 0;
    if (timing.count > 1) {
        timing.least = fmin(amount(decoder), mean);
        timing.most = fmin(fmax(amount(decoder), mean), timing.sum);
        deviation = amount(decoder);
        read_buckets(decoder, &timing);
    } else {
        int bucket = ilogb(fmax(2 * mean / second_bucket, 1));
        timing.shares[bucket < MODEL_BUCKETS ? bucket : MODEL_BUCKETS - 1] = MODEL_FULL_SHARE;
    }
    timing.squares = timing.count * (deviation * deviation + mean * mean);
    return timing;
}

static cell_t read_cell(decoder_t *decoder)
{
    cell_t cell = {.window = cursor_number(&decoder->body)};
    double *amounts[] = {&cell.slept,      &cell.lost,      &cell.in_files,
                         &cell.peak_slept, &cell.peak_lost, &cell.blocked};
    for (size_t i = 0; i < sizeof(amounts) / sizeof(*amounts); i++)
        *amounts[i] = amount(decoder);
    cell.gap = read_timing(decoder);
    cell.call = read_timing(decoder);
    cell.slept = fmin(cell.slept, cell.gap.sum);
    cell.peak_slept = fmin(cell.peak_slept, cell.slept);
    return cell;
}

static void read_voids(decoder_t *decoder, track_t *track, uint64_t count)
{
    for (; count > 0 && !decoder->body.failed; count--) {
        uint64_t number = cursor_number(&decoder->body);
        voids_t voids = {.count = cursor_number(&decoder->body)};
        voids.visits = cursor_number(&decoder->body);
        voids.began = moment(decoder);
        voids.phase = cursor_number(&decoder->body);
        if (number - 1 >= decoder->chart->link_count)
            continue;
        voids.edge = decoder->chart->links[number - 1].key;
        voids.node = decoder->chart->nodes[decoder->chart->links[number - 1].to];
        HEAP_PUSH(track->voids, track->void_count) = voids;
    }
}

/* A cell may name an edge or a window that was added while the rank was saving. */
static void read_cells(decoder_t *decoder, track_t *track)
{
    loose_cell_t *cells = NULL;
    size_t count = 0;
    for (uint64_t number; (number = cursor_number(&decoder->body)) != 0;) {
        cell_t cell = read_cell(decoder);
        if (number > decoder->chart->link_count || cell.window >= track->window_count)
            continue;
        const link_t *link = &decoder->chart->links[number - 1];
        const node_t *nodes = decoder->chart->nodes;
        if (link->from != 0 && cell.gap.count > 0)
            HEAP_PUSH(cells, count) =
                (loose_cell_t){number, link->key, &nodes[link->from], &nodes[link->to], cell};
    }
    uint64_t ending = cursor_number(&decoder->body);
    model_track_assemble(track, cells, ending % 2 != 0 ? count : 0);
    free(cells);
    read_voids(decoder, track, ending / 2);
}

static position_t read_position(decoder_t *decoder)
{
    position_t position = {.node = read_node(decoder)};
    position.inside = cursor_number(&decoder->body) != 0;
    position.now = moment(decoder);
    position.since = fmin(moment(decoder), position.now);
    position.moved = fmin(moment(decoder), position.now);
    position.phase = cursor_number(&decoder->body);
    position.slept = amount(decoder);
    position.lost = amount(decoder);
    return position;
}

static window_t read_window(decoder_t *decoder)
{
    uint64_t cut = cursor_number(&decoder->body);
    window_t window = {.cut = cut <= CUT_TIME ? (cut_t)cut : CUT_TIME, .head = read_node(decoder)};
    window.began = moment(decoder);
    window.first_phase = cursor_number(&decoder->body);
    window.last_phase = cursor_number(&decoder->body);
    window.others = amount(decoder);
    double woke = amount(decoder);
    window.others_woke = woke > 0 ? decoder->epoch + woke : 0;
    window.others_phase = cursor_number(&decoder->body);
    return window;
}

static track_t read_track(decoder_t *decoder)
{
    track_t track = {.position = read_position(decoder)};
    track.phase_stride = UINT64_C(1) << cursor_number(&decoder->body) % 64;
    uint64_t count = cursor_number(&decoder->body);
    decoder->body.failed |= count == 0 || count > MODEL_MOST_WINDOWS;
    for (uint64_t i = 0; i < count && !decoder->body.failed; i++) {
        window_t window = read_window(decoder);
        if (i > 0)
            track.windows[i - 1].ended = window.began =
                fmax(window.began, track.windows[i - 1].began);
        window.ended = fmax(window.began, track.position.since);
        HEAP_PUSH(track.windows, track.window_count) = window;
    }
    read_cells(decoder, &track);
    return track;
}

static subject_t *read_subject(decoder_t *decoder, const specimen_t *specimen)
{
    subject_t *subject = heap_zeroed(sizeof(*subject));
    subject->rank = specimen->rank;
    subject->host = specimen->host;
    subject->finalized = specimen->finalized;
    subject->options.histograms = cursor_number(&decoder->body) != 0;
    subject->options.clusters = cursor_number(&decoder->body);
    subject->options.least = amount(decoder);
    decoder->epoch = amount(decoder);
    subject->last_phase = cursor_number(&decoder->body);
    while (decoder->body.left > 0 && !decoder->body.failed) {
        track_t track = read_track(decoder);
        HEAP_PUSH(subject->tracks, subject->track_count) = track;
        decoder->body.failed |= subject->track_count > MODEL_MOST_TRACKS;
    }
    return subject;
}

subject_t *model_subject_read(const specimen_t *specimen)
{
    decoder_t decoder = {{.at = specimen->bytes, .left = specimen->size}, specimen->chart, 0};
    subject_t *subject = read_subject(&decoder, specimen);
    if (decoder.body.failed || subject->track_count == 0) {
        model_subject_free(subject);
        return NULL;
    }
    model_subject_assemble(subject);
    return subject;
}
