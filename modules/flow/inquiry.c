/* Gathers the evidence on a broken message, and words its finding. */
#include "inquiry.h"

#include "flow.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    NAP_NS = 500 * 1000,
    NAPS_FOR_DIGESTS = 4000, /* they have left, or the sender is about to mail them in its call */
    NAPS_FOR_HALF = 100,     /* that may take for ever */
    MOST_NAPS = 20000,       /* in a rank's life */
};

typedef enum trouble {
    TROUBLE_DATA,
    TROUBLE_MENDED,
    TROUBLE_HEADER,
    TROUBLE_MISDELIVERED,
    TROUBLE_STRAY,
} trouble_t;

struct inquiry {
    file_t *file;
    trouble_t trouble;
    evidence_t evidence; /* as far as the receiver has it */
    half_t half;
    int64_t header_bytes; /* if the header is wrong */
    intent_t intent;      /* as far as the header or the status gives it */
    sketch_t sketch;
    digest_t *digests;
    const char *call;
    char *shape;
    inquiry_t *next; /* among those that wait to be adopted */
};

static inquiry_t *orphans; /* the oldest first, as their dispatches will come */

static bool is_nameless(trouble_t trouble)
{
    return trouble == TROUBLE_HEADER || trouble == TROUBLE_MISDELIVERED;
}

static bool could_be(const intent_t *known, const intent_t *sent)
{
    return serial_sender(sent->serial) == serial_sender(known->serial) &&
           sent->comm == known->comm && (known->tag < 0 || sent->tag == known->tag);
}

/* Messages with one envelope arrive in their order, but may complete in any. */
static entry_t *likeliest_entry(const intent_t *known, const digest_t *digests)
{
    entry_t *best = NULL;
    int64_t best_score = -1;
    for (entry_t *entry = NULL; (entry = ledger_next_awaited(entry)) != NULL;) {
        const dispatch_t *first = entry_first(entry);
        if (first == NULL || !could_be(known, &first->intent))
            continue;
        int64_t score = first->intent.bytes == known->bytes;
        for (size_t i = 0; score > 0 && digests != NULL && first->digests_size > 0 &&
                           i < digest_count(known->bytes);
             i++)
            score += dispatch_digests(first)[i] == digests[i];
        if (score > best_score || (score == best_score && entry->serial < best->serial)) {
            best = entry;
            best_score = score;
        }
    }
    return best;
}

inquiry_t *inquiry_adopt(const intent_t *intent)
{
    for (inquiry_t **link = &orphans; *link != NULL; link = &(*link)->next) {
        inquiry_t *inquiry = *link;
        if (could_be(&inquiry->intent, intent)) {
            *link = inquiry->next;
            return inquiry;
        }
    }
    return NULL;
}

/* Finds the wrong range. With nothing to compare, it is all of the message. */
static void locate(const inquiry_t *inquiry, const dispatch_t *first, evidence_t *evidence)
{
    int64_t own = inquiry->intent.bytes, bytes = first != NULL ? first->intent.bytes : own;
    bool compared = true;
    evidence->bytes = bytes;
    if (inquiry->trouble == TROUBLE_MENDED || inquiry->trouble == TROUBLE_STRAY) {
        evidence->wrong = (range_t){0, 0};
    } else if (first != NULL && first->digests_size > 0 && inquiry->digests != NULL) {
        evidence->wrong =
            digests_compare(dispatch_digests(first), inquiry->digests, MIN(own, bytes));
        evidence->grain = DIGEST_BLOCK;
    } else if (bytes == own && bytes <= SKETCHED_BYTES &&
               (first != NULL || !is_nameless(inquiry->trouble))) {
        evidence->wrong = sketch_compare(
            (first != NULL ? &first->intent : &inquiry->intent)->sketch, inquiry->sketch, bytes);
        evidence->grain = (bytes + SKETCH_PARTS - 1) / SKETCH_PARTS;
    } else {
        compared = false;
    }
    bool empty = evidence->wrong.first == evidence->wrong.end;
    if (!compared || (empty && inquiry->trouble == TROUBLE_DATA)) {
        evidence->wrong = (range_t){0, bytes};
        evidence->grain = bytes;
    } else if (empty && evidence->delivered < bytes && is_nameless(inquiry->trouble)) {
        evidence->wrong = (range_t){evidence->delivered, bytes};
    }
    /* The way of the header says most, since the data behind it may be right by chance. */
    if (inquiry->header_bytes > 0 && evidence->wrong.first < MAX(evidence->grain, 1))
        evidence->wrong.first = -inquiry->header_bytes;
}

/* `data` is the receive buffer, while it can still be read. */
static void review(inquiry_t *inquiry, const entry_t *entry, const strata_walk_t *data)
{
    const dispatch_t *first = entry != NULL ? entry_first(entry) : NULL;
    half_t sent = entry != NULL && entry->last != NULL ? dispatch_half(entry->last) : (half_t){0};
    evidence_t evidence = inquiry->evidence;
    evidence.received = &inquiry->half;
    evidence.sent = entry != NULL && entry->last != NULL ? &sent : NULL;
    locate(inquiry, first, &evidence);
    if (evidence.shift == 0 && evidence.grain == DIGEST_BLOCK && first != NULL &&
        first->digests_size > 0 && inquiry->digests != NULL)
        inquiry->evidence.shift = evidence.shift = digests_find_shift(
            dispatch_digests(first), inquiry->digests, MIN(inquiry->intent.bytes, evidence.bytes),
            (range_t){MAX(evidence.wrong.first, 0), evidence.wrong.end}, data);

    const intent_t *intent = first != NULL ? &first->intent : &inquiry->intent;
    const recipe_t recipe = {.send = {intent->call[0] != '\0' ? intent->call : NULL,
                                      first != NULL ? dispatch_shape(first) : NULL, evidence.bytes},
                             .receive = {inquiry->call, inquiry->shape, evidence.bytes},
                             .sender = evidence.sender,
                             .receiver = strata_world_rank(),
                             .tag = intent->tag};
    dossier_t dossier = {.send_site = intent->site, .recipe = recipe_text(&recipe)};
    diagnose(&evidence, &dossier);
    inquiry->file->by_program |= dossier.basis == BASIS_PROGRAM;
    file_put(inquiry->file, &dossier);
}

void inquiry_review(inquiry_t *inquiry, const entry_t *entry)
{
    review(inquiry, entry, NULL);
}

void inquiry_close(inquiry_t *inquiry)
{
    if (inquiry == NULL)
        return;
    free(inquiry->half.steps);
    free(inquiry->digests);
    free(inquiry->shape);
    free(inquiry);
}

static trouble_t trouble_of(const incident_t *incident)
{
    if (incident->arrival->field == NULL)
        return incident->verdict->misdelivered ? TROUBLE_MISDELIVERED : TROUBLE_HEADER;
    return incident->verdict->differs                              ? TROUBLE_DATA
           : incident->arrival->delivery == STRATA_DELIVERY_MENDED ? TROUBLE_MENDED
                                                                   : TROUBLE_STRAY;
}

static intent_t intent_of(const incident_t *incident)
{
    const strata_verdict_t *verdict = incident->verdict;
    const strata_comm_t *comm = incident->message->comm;
    intent_t intent = {.serial = incident->arrival->field != NULL
                                     ? incident->serial
                                     : (uint64_t)verdict->send.rank << SERIAL_BITS,
                       .comm = comm != NULL ? comm->identity : 0,
                       .site = verdict->send.where,
                       .bytes = incident->quarry.data.end,
                       .sketch = incident->sketch,
                       .tag = verdict->tag};
    snprintf(intent.call, sizeof(intent.call), "%s",
             verdict->send.call != NULL ? verdict->send.call : "");
    return intent;
}

/* Sums each movement's target again, which is part of the buffer. */
static void find_changes(half_t *half)
{
    for (step_t *step = half->steps; step < half->steps + half->count; step++) {
        movement_t movement;
        if (!(step->flags & STEP_SUMMED) || step->spots[END_TO].space != SPACE_BUFFER ||
            !trace_read(step->movement, &movement))
            continue;
        uint64_t sum = 0;
        for (uint64_t block = 0; block < movement.blocks; block++)
            sum += copies_sum((const char *)movement.at[END_TO] + block * movement.stride[END_TO],
                              movement.bytes);
        step->flags |= sum != movement.sum ? STEP_CHANGED : 0;
    }
}

static int64_t delivered_bytes(const incident_t *incident)
{
    const strata_signature_t *function = incident->message->function;
    const MPI_Status *status = incident->arrival->status;
    /* MPICH 4.0 does not fill in the status of MPI_Isendrecv. */
    if (status == NULL || incident->message->partitions > 0 ||
        (function->kind == STRATA_KIND_SENDRECV && function->mode != STRATA_MODE_BLOCKING))
        return INT64_MAX;
    return strata_status_bytes(status);
}

static inquiry_t *gather(const incident_t *incident, file_t *file)
{
    inquiry_t *inquiry = malloc(sizeof(*inquiry));
    if (inquiry == NULL)
        return NULL;
    quarry_t quarry = incident->quarry;
    quarry.thorough = true;
    half_t half = half_of_receive(&quarry, NULL);
    find_changes(&half);
    size_t size;
    const char *shape = quarry.data.type != NULL ? shape_of(quarry.data.type, &size) : NULL;
    *inquiry = (inquiry_t){
        .file = file,
        .trouble = trouble_of(incident),
        .evidence = {.sender = incident->verdict->send.rank,
                     .delivered = delivered_bytes(incident),
                     .stray = incident->stray,
                     .exposed = spoils_since(quarry.since) ? 0 : incident->exposed},
        .half = half_copy(&half),
        .header_bytes =
            incident->arrival->delivery != STRATA_DELIVERY_WHOLE ? quarry.header_bytes : 0,
        .intent = intent_of(incident),
        .digests = malloc(digests_size(quarry.data.end) + 1),
        .call = incident->message->function->name,
        .shape = shape != NULL ? strdup(shape) : NULL};
    if (inquiry->digests != NULL)
        digests_take(quarry.data, inquiry->digests);
    if (quarry.data.end <= SKETCHED_BYTES)
        inquiry->sketch = sketch_take(quarry.data);
    return inquiry;
}

/* It gives up the lock meanwhile. */
static entry_t *await_dispatches(const inquiry_t *inquiry)
{
    static int all_naps;
    for (int naps = 0;; naps++, all_naps++) {
        pthread_mutex_unlock(&flow.lock);
        if (naps > 0)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        flow.checksum->poll();
        pthread_mutex_lock(&flow.lock);
        entry_t *entry = is_nameless(inquiry->trouble)
                             ? likeliest_entry(&inquiry->intent, inquiry->digests)
                             : ledger_entry(inquiry->intent.serial);
        bool located = (entry != NULL && entry_first(entry) != NULL) ||
                       inquiry->intent.bytes <= SKETCHED_BYTES;
        if ((located && entry != NULL && entry->last != NULL) || all_naps >= MOST_NAPS ||
            naps >= (located ? NAPS_FOR_HALF : NAPS_FOR_DIGESTS))
            return entry;
    }
}

static void examine(const incident_t *incident, file_t *file)
{
    inquiry_t *inquiry = gather(incident, file);
    if (inquiry == NULL)
        return;
    entry_t *entry = await_dispatches(inquiry);
    review(inquiry, entry, &incident->quarry.data);
    if (entry != NULL && !entry->arrived) {
        entry->inquiry = inquiry;
        ledger_add_arrival(entry->serial, &inquiry->half, false);
    } else if (entry == NULL && is_nameless(inquiry->trouble)) {
        inquiry_t **end = &orphans;
        while (*end != NULL)
            end = &(*end)->next;
        *end = inquiry;
    } else {
        inquiry_close(inquiry);
    }
}

/* A repeat is only counted, but its entry must go. */
static void pass_over(const incident_t *incident)
{
    intent_t intent = intent_of(incident);
    const entry_t *entry = is_nameless(trouble_of(incident)) ? likeliest_entry(&intent, NULL)
                                                             : ledger_entry(intent.serial);
    half_t half = half_of_receive(&incident->quarry, NULL);
    if (entry != NULL)
        ledger_add_arrival(entry->serial, &half, false);
}

static void report(const incident_t *incident, const file_t *file, bool overlapped)
{
    static const char *const troubles[] = {
        [TROUBLE_DATA] = "arrived with other data than was sent",
        [TROUBLE_MENDED] =
            "arrived with a damaged byte in the header that Strata puts before its data",
        [TROUBLE_HEADER] =
            "arrived with a damaged header (or was sent with a PMPI_ call, past Strata)",
        [TROUBLE_MISDELIVERED] = "arrived with the header of another message",
        [TROUBLE_STRAY] = "arrived whole, but the library also wrote outside the receive type"};
    const strata_verdict_t *verdict = incident->verdict;
    char text[512], from[32] = "", tag[32] = "";
    int64_t bytes = incident->arrival->bytes;
    strata_detail_t details[4] = {{"receiver", NULL, strata_world_rank()}, {"bytes", NULL, bytes}};
    size_t count = 2;
    if (verdict->send.rank >= 0) {
        snprintf(from, sizeof(from), " from rank %d", verdict->send.rank);
        details[count++] = (strata_detail_t){"sender", NULL, verdict->send.rank};
    }
    if (verdict->tag >= 0) {
        snprintf(tag, sizeof(tag), " with tag %d", verdict->tag);
        details[count++] = (strata_detail_t){"tag", NULL, verdict->tag};
    }
    bool by_program = overlapped || (file != NULL && file->by_program);
    const char *what = overlapped
                           ? "was overwritten: another receive used its buffer at the same time"
                       : by_program ? "was overwritten: the program changed its receive buffer "
                                      "before the receive was complete"
                                    : troubles[trouble_of(incident)];
    snprintf(text, sizeof(text), "a message of %" PRId64 " byte%s%s to rank %d%s %s", bytes,
             bytes == 1 ? "" : "s", from, strata_world_rank(), tag, what);
    file_report(file, (strata_finding_t){
                          .size = sizeof(strata_finding_t),
                          .kind = "broken-flow",
                          .severity = STRATA_ERROR,
                          .blame = by_program ? STRATA_BLAME_APPLICATION : STRATA_BLAME_LIBRARY,
                          .message = text,
                          .call = incident->message->function->name,
                          .where = incident->site->location,
                          .related = &verdict->send,
                          .related_count = verdict->send.rank >= 0,
                          .details = details,
                          .detail_count = count,
                          .key = "flow",
                          .cause = by_program || !verdict->differs ? 0 : verdict->cause});
}

void inquiry_open(const incident_t *incident)
{
    bool overlapped = incident->verdict->differs && flow.checksum->overlapped(incident->message);
    bool is_new;
    pthread_mutex_lock(&flow.lock);
    file_t *file =
        file_for(incident->site->location, incident->verdict->send.where + overlapped, &is_new);
    if (is_new)
        examine(incident, file);
    else
        pass_over(incident);
    report(incident, file, overlapped);
    pthread_mutex_unlock(&flow.lock);
}
