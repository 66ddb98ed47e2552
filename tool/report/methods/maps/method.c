/* Reads a rank's phases and peers from the section of the module `profile`. */
#include "tool/report/methods/maps/maps.h"

#include "tool/report/base/heap.h"
#include "tool/report/reader/profile_head.h"

#include <stdlib.h>
#include <sys/param.h>

/* Instances mostly see the same calls, so only the one with the most time counts. The analysis of
 * the profile reports what is wrong with a section. */
static profile_head_t fullest_head(const process_t *process)
{
    profile_head_t fullest = {0};
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "profile", &section);) {
        if (!profile_is_readable(&section))
            continue;
        profile_head_t head = profile_head_read(&section);
        if (head.has_times && (!fullest.has_times || head.mpi_ns > fullest.mpi_ns))
            fullest = head;
    }
    return fullest;
}

static void add_phase(heat_t *heat, uint32_t rank, uint64_t elapsed, uint64_t inside)
{
    inside = MIN(inside, elapsed);
    spread_add(&heat->outside, elapsed - inside, rank);
    heat->inside = spread_sum(heat->inside, inside);
}

static void add_phases(rank_bin_t *bin, const process_t *process, profile_head_t *head)
{
    uint64_t elapsed_left = process->record.elapsed_ns, inside_left = head->mpi_ns;
    size_t phase = 0;
    for (; head->ended.left > 0 && phase + 1 < MAPS_PHASES; phase++) {
        uint64_t elapsed = cursor_number(&head->ended), inside = cursor_number(&head->ended);
        add_phase(maps_heat(bin, phase), process->rank, elapsed, inside);
        elapsed_left -= MIN(elapsed, elapsed_left);
        inside_left -= MIN(inside, inside_left);
    }
    add_phase(maps_heat(bin, phase), process->rank, elapsed_left, inside_left);
}

static int by_rank(const void *a, const void *b)
{
    return ORDER(((const profile_peer_t *)a)->rank, ((const profile_peer_t *)b)->rank);
}

/* Each thread lists its own peers, so the parts of a pair must be brought together. */
static void add_peers(maps_t *maps, rank_bin_t *bin, uint32_t rank, uint32_t size, cursor_t *list)
{
    profile_peer_t *peers = NULL;
    size_t count = 0;
    for (profile_peer_t peer; profile_next_peer(list, rank, size, &peer);)
        HEAP_PUSH(peers, count) = peer;
    heap_sort(peers, count, sizeof(*peers), by_rank);
    for (size_t i = 0; i < count;) {
        rank_pair_t pair = {.sender = rank, .receiver = peers[i].rank};
        for (; i < count && peers[i].rank == pair.receiver; i++)
            traffic_add(&pair.sent, (traffic_t){peers[i].messages, peers[i].bytes});
        traffic_add(&bin->sent[pair.receiver >> maps->shift], pair.sent);
        maps_offer(maps, &pair);
    }
    free(peers);
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    (void)summary;
    uint64_t size = process->record.size;
    if (!study->with_maps || study->of_baseline || size > UINT32_MAX || process->rank >= size)
        return;
    profile_head_t head = fullest_head(process);
    if (!head.has_times)
        return;
    maps_t *maps = state;
    maps_fit(maps, (uint32_t)size);
    maps->phases = MAX(maps->phases, head.phases);
    rank_bin_t *bin = maps_bin(maps, process->rank >> maps->shift);
    add_phases(bin, process, &head);
    add_peers(maps, bin, process->rank, (uint32_t)size, &head.peers);
}

const method_t method_maps = {.name = "maps",
                              .order = 90,
                              .size = sizeof(maps_t),
                              .add_process = add_process,
                              .merge = maps_merge,
                              .archive = maps_archive,
                              .free = maps_free};
