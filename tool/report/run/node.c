/* Summarises the processes of one node's file, one at a time. */
#include "tool/report/run/run.h"

#include "record/waits.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct node {
    run_t *run;
    node_file_t file;
    liveness_t liveness;
    jobs_t parts;
    ranks_t unended;
    bool has_writer; /* some process may be appending right now */
    bool was_ended; /* its processes were being ended, so some may have been killed as they wrote */
} node_t;

static uint64_t size_of(const frame_t *frame)
{
    return RECORD_HEADER_SIZE + (uint64_t)frame->header.body;
}

static uint64_t latest_snapshot_ns(const node_t *node)
{
    uint64_t latest = 0;
    for (size_t i = 0; i < node->file.trails.count; i++) {
        const frame_t *frame = &((const trail_t *)map_at(&node->file.trails, i))->snapshots[0];
        process_t process;
        if (frame->stored != NULL &&
            process_open(&process, frame, node->run->symbols, node->run->pool)) {
            latest = MAX(latest, process.record.saved_ns);
            process_close(&process);
        }
    }
    return latest;
}

static bool open_latest(node_t *node, const trail_t *trail, process_t *process)
{
    for (size_t i = 0; i < TRAIL_SNAPSHOTS && trail->snapshots[i].stored != NULL; i++) {
        if (process_open(process, &trail->snapshots[i], node->run->symbols, node->run->pool))
            return true;
        node->file.damage.bytes += size_of(&trail->snapshots[i]);
    }
    return false;
}

static void add_events(node_t *node, const trail_t *trail, job_t *part, const process_t *process)
{
    event_source_t source = {.rank = process != NULL ? process->rank : RANK_UNKNOWN,
                             .snapshot = process != NULL ? &process->payload : NULL};
    for (size_t i = 0; i < trail->event_count; i++) {
        payload_t event;
        if (payload_open(&event, &trail->events[i], node->run->symbols)) {
            source.order = i;
            summary_add_event(&part->summary, &event, source, &node->run->study);
            payload_close(&event);
        } else {
            node->file.damage.bytes += size_of(&trail->events[i]);
        }
    }
}

static void add_loss(damage_t *damage, const damage_t *loss)
{
    damage->bytes += loss->bytes;
    damage->cut_bytes += loss->cut_bytes;
}

static bool tells_of_an_end(const process_t *process)
{
    fate_t fate = ending_fate(process);
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    return fate == FATE_TERMINATED || fate == FATE_FAILED ||
           (fate == FATE_EXITED && process->record.code != 0) ||
           (cursor_section(&sections, "hang", &section) && section.version == WAITS_VERSION &&
            (cursor_number(&section.body) & WAITS_ENDED) != 0);
}

/* A process writes one slot at a time, and has done with its frames when it has finished. */
static void judge_tears(node_t *node, const trail_t *trail, const process_t *process)
{
    node_file_t *file = &node->file;
    fate_t fate = ending_fate(process);
    bool stopped = process->alive || (fate != FATE_FINALIZED && fate != FATE_EXITED);
    if (!stopped || trail->torn_slots != 1 || trail->sound_slots == 0)
        file->damage.bytes += trail->torn_bytes;
    add_loss(stopped ? &file->interrupted : &file->damage, &trail->interrupted);
    if (file->interruptions > 0 && !node->was_ended)
        node->was_ended = tells_of_an_end(process);
}

static bool add_process(node_t *node, const trail_t *trail)
{
    process_t process;
    commons_trim(node->file.commons);
    if (!open_latest(node, trail, &process))
        return false;
    if (liveness_needs_latest(&node->liveness, &process.record))
        node->liveness.latest_ns = latest_snapshot_ns(node);
    process.alive = liveness_judge(&node->liveness, &process.record);
    node->has_writer |= process.alive;
    judge_tears(node, trail, &process);
    if (ending_fate(&process) == FATE_VANISHED)
        ranks_add(&node->unended, process.rank);

    job_t *part = jobs_part_for(&node->parts, trail->job, &process);
    summary_add_process(&part->summary, &process, &node->run->study);
    add_events(node, trail, part, &process);
    process_close(&process);
    return true;
}

static void add_processes(node_t *node)
{
    const map_t *trails = &node->file.trails;
    bool *added = heap_zeroed(trails->count * sizeof(bool));
    for (size_t i = 0; i < trails->count; i++)
        added[i] = add_process(node, map_at(trails, i));

    /* Findings stand even if no snapshot of their process does. */
    for (size_t i = 0; i < trails->count; i++) {
        const trail_t *trail = map_at(trails, i);
        if (added[i])
            continue;
        commons_trim(node->file.commons);
        node->file.damage.bytes += trail->torn_bytes;
        add_loss(&node->file.damage, &trail->interrupted);
        if (trail->event_count > 0)
            add_events(node, trail, jobs_part_for(&node->parts, trail->job, NULL), NULL);
    }
    free(added);
    if (!node->was_ended)
        add_loss(&node->file.damage, &node->file.interrupted);
}

bool run_add_node(run_t *run, const char *path, const char *name, liveness_t liveness)
{
    node_t node = {.run = run, .file = node_file_read(path), .liveness = liveness};
    node.liveness.mark = &run->mark;
    node.liveness.now = time(NULL);
    node.liveness.modified = node.file.modified;
    add_processes(&node);
    if (node.has_writer && liveness.patient) {
        jobs_free(&node.parts);
        ranks_free(&node.unended);
        node_file_free(&node.file);
        return false;
    }
    bool barren = node.parts.count == 0;
    jobs_absorb(&run->batches[0], &node.parts, name, run->mark.run);

    damage_t damage = node.file.damage;
    if (node.has_writer)
        damage.cut_bytes = 0;
    if (damage.error != 0 || damage.empty || damage.bytes > 0 || damage.cut_bytes > 0 ||
        damage.oversized > 0 || damage.newer_format > 0)
        HEAP_PUSH(run->damaged, run->damaged_count) =
            (damaged_file_t){.name = name,
                             .damage = damage,
                             .barren = barren,
                             .unended = node.unended,
                             .checksum = inventory_checksum(path)};
    else
        ranks_free(&node.unended);
    node_file_free(&node.file);
    return true;
}
