/* Digests go up the tree once. Before that, questions about addresses go up and answers down: a
 * parent replies with all that it has learnt since its last reply, so few questions are asked, and
 * only the root opens a binary that it has. A process waits only for its parent while it has a
 * question, and serves its children whenever it waits for them, so there is no cycle. */
#include "tool/merge/tree.h"

#include "record/launch.h"
#include "tool/report/base/heap.h"
#include "tool/report/base/meter.h"
#include "tool/report/base/regular_file.h"
#include "tool/report/run/digest.h"
#include "tool/report/symbols/relay.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    TAG_QUESTION,
    TAG_ANSWERS,
    TAG_DIGEST,
};

enum {
    PATIENCE_SECONDS = LIVENESS_FRESH_SECONDS + RECORD_SAVE_SECONDS,
    NAPS_PER_SECOND = 100,
};

typedef struct tree {
    const crew_t *crew;
    run_t *run;
    meter_t meter;
    size_t answers_sent[sizeof(int) * CHAR_BIT]; /* to the child at each power of two from here */
} tree_t;

static int parent_of(int rank)
{
    return rank & (rank - 1);
}

static int count_children(const crew_t *crew)
{
    int count = 0;
    while ((crew->rank >> count & 1) == 0 && (1L << count) < crew->size - crew->rank)
        count++;
    return count;
}

static void ask_parent(void *context, const void *question, size_t size)
{
    const tree_t *tree = context;
    const fabric_t *fabric = tree->crew->fabric;
    int parent = parent_of(tree->crew->rank);
    parcel_t reply;
    fabric->send(parent, TAG_QUESTION, question, size);
    for (unsigned tries = 0; !fabric->receive(parent, TAG_ANSWERS, &reply);)
        fabric->nap(&tries);
    archive_t archive = archive_to_read(tree->run->symbols, reply.bytes, reply.size);
    symbols_archive(&archive, &(size_t){0});
    archive_free(&archive);
    free(reply.bytes);
}

/* Returns whether there was any question. */
static bool serve_children(tree_t *tree)
{
    const fabric_t *fabric = tree->crew->fabric;
    bool served = false;
    for (parcel_t question; fabric != NULL && fabric->receive(-1, TAG_QUESTION, &question);) {
        symbols_consider(tree->run->symbols, question.bytes, question.size);
        archive_t reply = archive_to_write(tree->run->symbols);
        int child = __builtin_ctz((unsigned)(question.from - tree->crew->rank));
        symbols_archive(&reply, &tree->answers_sent[child]);
        fabric->send(question.from, TAG_ANSWERS, reply.bytes, reply.size);
        archive_free(&reply);
        free(question.bytes);
        served = true;
    }
    return served;
}

/* Opening the file makes a network file system ask its server. */
static time_t time_of(const run_t *run, const node_entry_t *entry)
{
    struct stat status;
    char *path = heap_format("%s/%s", run->path, entry->name);
    int fd = regular_file_open(path, &status);
    free(path);
    if (fd < 0)
        return 0;
    close(fd);
    return status.st_mtime;
}

/* A rank that was killed on another node looks alive until its record is stale, and a summary would
 * keep that mistake. So a file with signs of life is read again until they are gone, or it changes.
 */
static void read_file(tree_t *tree, const node_entry_t *entry, liveness_t *liveness)
{
    if (run_add_file(tree->run, entry, *liveness))
        return;
    time_t modified = time_of(tree->run, entry);
    size_t waited = 0;
    do {
        meter_show(&tree->meter, "waiting to see if the job has ended", waited, PATIENCE_SECONDS);
        for (int i = 0; i < NAPS_PER_SECOND; i++) {
            serve_children(tree);
            usleep(1000000 / NAPS_PER_SECOND);
        }
        liveness->patient = ++waited < PATIENCE_SECONDS && time_of(tree->run, entry) == modified;
    } while (!run_add_file(tree->run, entry, *liveness));
}

static void read_files(tree_t *tree, const inventory_t *files, bool ended)
{
    liveness_t liveness = {.signs = ended ? LIVENESS_LOCAL : LIVENESS_ANY,
                           .patient = !ended,
                           .this_node = launch_node()};
    for (size_t i = 0; i < files->entries.count; i++) {
        read_file(tree, inventory_at(files, i), &liveness);
        serve_children(tree);
        meter_show(&tree->meter, "reading rank 0's node files", i + 1, files->entries.count);
    }
    run_flush(tree->run);
}

/* A parcel is the sender's depth plus one in a byte, and then its digest. */
static int absorb_child(tree_t *tree, int child, int children)
{
    const fabric_t *fabric = tree->crew->fabric;
    parcel_t parcel;
    for (unsigned tries = 0; !fabric->receive(tree->crew->rank + (1 << child), TAG_DIGEST, &parcel);
         fabric->nap(&tries)) {
        tries = serve_children(tree) ? 0 : tries;
        meter_show(&tree->meter, "merging", (size_t)child, (size_t)children);
    }
    const unsigned char *bytes = parcel.bytes;
    digest_t digest = digest_open(tree->run, bytes + 1, parcel.size - 1);
    int depth = digest_absorb(&digest, tree->run) ? bytes[0] - 1 : -1;
    digest_close(&digest);
    free(parcel.bytes);
    return depth;
}

static void send_to_parent(const tree_t *tree, int depth)
{
    archive_t archive = archive_to_write(tree->run->symbols);
    archive_bytes(&archive, &(unsigned char){(unsigned char)(depth + 1)}, 1);
    digest_write_run(&archive, tree->run);
    digest_write_symbols(&archive);
    tree->crew->fabric->send(parent_of(tree->crew->rank), TAG_DIGEST, archive.bytes, archive.size);
    archive_free(&archive);
}

int tree_reduce(const crew_t *crew, run_t *run, const inventory_t *files, tree_options_t options)
{
    tree_t tree = {crew, run, .meter = meter_start(options.progress && crew->rank == 0)};
    if (crew->rank > 0)
        symbols_set_relay(run->symbols, (symbols_relay_t){ask_parent, &tree});
    read_files(&tree, files, options.ended);

    int depth = 0;
    for (int child = 0, children = count_children(crew); child < children; child++) {
        int below = absorb_child(&tree, child, children);
        depth = depth < 0 || below < 0 ? -1 : MAX(depth, below) + 1;
    }
    if (crew->rank > 0)
        send_to_parent(&tree, depth);
    symbols_set_relay(run->symbols, (symbols_relay_t){0});
    meter_end(&tree.meter);
    return depth;
}
