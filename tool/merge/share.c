/* Processes that see the same files split them into runs, in order. A file that several of them
 * then hold, as after a copy between nodes, goes to the one whose copy is longest. */
#include "tool/merge/share.h"

#include "record/launch.h"
#include "tool/report/base/heap.h"
#include "tool/report/run/digest.h"

#include <stdlib.h>
#include <string.h>

/* It travels as four words. */
typedef struct claim {
    uint64_t file, size, mark, rank;
} claim_t;

enum {
    CLAIM_WORDS = sizeof(claim_t) / sizeof(uint64_t)
};

static uint64_t add_name(uint64_t hash, const node_entry_t *entry)
{
    return launch_hash(hash, entry->name, strlen(entry->name) + 1);
}

static uint64_t identity_of(const node_entry_t *entry)
{
    return add_name(UINT64_MAX, entry);
}

static inventory_t own_run_of(const crew_t *crew, const inventory_t *seen, const char *directory)
{
    size_t count = seen->entries.count, total, before = 0, alike = 1;
    uint64_t view = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        view = add_name(view, inventory_at(seen, i));
    uint64_t *views = crew_gather(crew, &view, 1, &total);
    for (size_t rank = 0; rank < total; rank++) {
        before += views[rank] == view && rank < (size_t)crew->rank;
        alike += views[rank] == view && rank != (size_t)crew->rank;
    }
    free(views);

    inventory_t own = {0};
    for (size_t i = count * before / alike; i < count * (before + 1) / alike; i++) {
        node_entry_t entry = *inventory_at(seen, i);
        inventory_stamp(&entry, directory);
        inventory_add(&own, &entry);
    }
    return own;
}

/* Adds to the best claim on each file those that all processes make now. */
static void settle(const crew_t *crew, map_t *best, const inventory_t *files, bool binding)
{
    size_t count = files->entries.count, total;
    claim_t *own = heap_zeroed(count * sizeof(claim_t));
    for (size_t i = 0; i < count; i++) {
        const node_entry_t *entry = inventory_at(files, i);
        own[i] = (claim_t){identity_of(entry), entry->size, entry->mark, (uint64_t)crew->rank};
    }
    claim_t *all = (claim_t *)crew_gather(crew, &own->file, count * CLAIM_WORDS, &total);
    for (const claim_t *claim = all; claim < all + total / CLAIM_WORDS; claim++) {
        bool added;
        claim_t *kept = map_get(best, &claim->file, sizeof(claim->file), sizeof(*kept), &added);
        if (added || binding || claim->size > kept->size)
            *kept = *claim;
    }
    free(all);
    free(own);
}

static const claim_t *claim_on(const map_t *best, const node_entry_t *entry)
{
    uint64_t file = identity_of(entry);
    return map_find(best, &file, sizeof(file));
}

static bool is_claimed(const char *name, const void *best)
{
    return claim_on(best, &(node_entry_t){.name = name}) != NULL;
}

static bool is_seen_whole(const map_t *best, const node_entry_t *was)
{
    const claim_t *claim = claim_on(best, was);
    return claim != NULL &&
           !inventory_has_shrunk(was, &(node_entry_t){was->name, claim->size, claim->mark});
}

typedef struct earlier {
    const map_t *best;
    size_t kept; /* files that only the summary still has whole */
} earlier_t;

static bool keep_earlier_summary(run_t *run, digest_t *digest, void *context)
{
    earlier_t *earlier = context;
    size_t unseen = 0;
    digest_retry(digest, is_claimed, earlier->best);
    for (size_t i = 0; i < digest->files.entries.count; i++)
        unseen += !is_seen_whole(earlier->best, inventory_at(&digest->files, i));
    if (unseen > 0 && !digest_absorb(digest, run))
        return false;
    earlier->kept = unseen;
    return true;
}

inventory_t share_files(const crew_t *crew, run_t *run, const inventory_t *seen, size_t *kept)
{
    map_t best = {0};
    inventory_t wanted = own_run_of(crew, seen, run->path), won = {0};
    settle(crew, &best, &wanted, false);
    earlier_t earlier = {.best = &best};
    if (crew->rank == 0)
        digest_offer_summary(run, seen, keep_earlier_summary, &earlier);
    *kept = earlier.kept;
    settle(crew, &best, &run->files, true);
    for (size_t i = 0; i < wanted.entries.count; i++)
        if (claim_on(&best, inventory_at(&wanted, i))->rank == (uint64_t)crew->rank)
            inventory_add(&won, inventory_at(&wanted, i));
    inventory_free(&wanted);
    map_free(&best);
    return won;
}
