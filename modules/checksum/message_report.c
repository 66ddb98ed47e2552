/* Words the findings on point-to-point messages. */
#include "message.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TEXT = 512,
    UNKNOWN = -1,
};

/* Ranks are the world's. */
typedef struct envelope {
    int sender, tag;
    const label_t *label; /* NULL if the header is damaged */
} envelope_t;

static int world_rank(const strata_message_t *message, int rank)
{
    if (message->comm == NULL || rank < 0 || rank >= message->comm->peers->size)
        return UNKNOWN;
    return strata_comm_world_rank(message->comm, rank);
}

static envelope_t envelope_of(const strata_message_t *message, const label_t *label)
{
    return (envelope_t){world_rank(message, (int)label->rank),
                        message->partitions > 0 ? message->tag : label->tag, label};
}

static uint64_t cause_of(strata_shared_location_t site, int sender)
{
    return (site * 0x9e3779b97f4a7c15U + 2 * (uint64_t)sender) | 1;
}

/* `finding` has a kind, a blame and a key, and its message ends a sentence about the message. */
static void report(strata_finding_t finding, const strata_message_t *message, MPI_Count bytes,
                   envelope_t envelope)
{
    char text[2 * TEXT], from[32] = "", tag[32] = "";
    strata_detail_t details[4] = {{"receiver", NULL, strata_world_rank()}};
    size_t count = 1;
    if (envelope.sender >= 0) {
        snprintf(from, sizeof(from), " from rank %d", envelope.sender);
        details[count++] = (strata_detail_t){"sender", NULL, envelope.sender};
    }
    if (envelope.tag >= 0) {
        snprintf(tag, sizeof(tag), " with tag %d", envelope.tag);
        details[count++] = (strata_detail_t){"tag", NULL, envelope.tag};
    }
    details[count++] = (strata_detail_t){"bytes", NULL, bytes};
    snprintf(text, sizeof(text), "a message of %jd byte%s%s to rank %d%s %s", (intmax_t)bytes,
             bytes == 1 ? "" : "s", from, strata_world_rank(), tag, finding.message);

    const label_t *label = envelope.label;
    strata_related_t send = {envelope.sender, label != NULL ? sender_name(label->call) : NULL,
                             label != NULL ? label->site : 0};
    finding.size = sizeof(finding);
    finding.severity = STRATA_ERROR;
    finding.message = text;
    finding.call = message->function->name;
    finding.where = site_of(message)->location;
    finding.related = &send;
    finding.related_count = label != NULL || envelope.sender >= 0;
    finding.details = details;
    finding.detail_count = count;
    strata_finding_report(&finding);
}

static envelope_t envelope_without_label(const strata_message_t *message,
                                         const strata_arrival_t *arrival)
{
    const MPI_Status *status = arrival->status;
    bool any_source = message->peer == MPI_ANY_SOURCE && status != NULL;
    bool any_tag = message->tag == MPI_ANY_TAG && status != NULL;
    return (envelope_t){world_rank(message, any_source ? status->MPI_SOURCE : message->peer),
                        any_tag ? status->MPI_TAG : message->tag, NULL};
}

strata_verdict_t verdict_for(const strata_message_t *message, const strata_arrival_t *arrival,
                             const label_t *label)
{
    if (arrival->field == NULL) {
        envelope_t envelope = envelope_without_label(message, arrival);
        return (strata_verdict_t){.send.rank = envelope.sender, .tag = envelope.tag};
    }
    envelope_t envelope = envelope_of(message, label);
    return (strata_verdict_t){.send = {envelope.sender, sender_name(label->call), label->site},
                              .tag = envelope.tag,
                              .cause = cause_of(label->site, envelope.sender)};
}

void report_damage(const strata_message_t *message, const strata_arrival_t *arrival)
{
    report((strata_finding_t){.kind = "corruption",
                              .blame = STRATA_BLAME_LIBRARY,
                              .key = "header",
                              .message = "arrived with a damaged header, so its data cannot be "
                                         "trusted (or it was sent with a PMPI_ call, past Strata)"},
           message, arrival->bytes, envelope_without_label(message, arrival));
}

void report_mended(const strata_message_t *message, const strata_arrival_t *arrival,
                   const label_t *label)
{
    report((strata_finding_t){.kind = "corruption",
                              .blame = STRATA_BLAME_LIBRARY,
                              .key = "mended",
                              .message = "arrived with a damaged byte in the header that Strata "
                                         "puts before its data"},
           message, arrival->bytes, envelope_of(message, label));
}

void report_corruption(const strata_message_t *message, const strata_arrival_t *arrival,
                       const label_t *label)
{
    envelope_t envelope = envelope_of(message, label);
    strata_finding_t finding = {.kind = "corruption",
                                .blame = STRATA_BLAME_LIBRARY,
                                .key = "data",
                                .message = "arrived with other data than was sent",
                                .cause = cause_of(label->site, envelope.sender)};
    if (overlap_explains(message)) {
        finding.blame = STRATA_BLAME_APPLICATION;
        finding.message = "was overwritten: another receive used its buffer at the same time";
        finding.cause = 0;
    }
    report(finding, message, arrival->bytes, envelope);
}

void report_status(const strata_message_t *message, const strata_arrival_t *arrival,
                   const label_t *label)
{
    char text[TEXT];
    const MPI_Status *status = arrival->status;
    bool matches = was_asked_for(message, label);
    if (matches)
        snprintf(text, sizeof(text),
                 "arrived whole, but its status has source %d, tag %d and %jd bytes, where the "
                 "standard requires source %d, tag %d and %jd bytes (%s)",
                 status->MPI_SOURCE, status->MPI_TAG, (intmax_t)strata_status_bytes(status),
                 (int)label->rank, label->tag, (intmax_t)arrival->bytes, strata_library_name());
    else
        snprintf(text, sizeof(text),
                 "was given to a receive that asks for another source or tag (%s)",
                 strata_library_name());
    report((strata_finding_t){.kind = "wrong-result",
                              .blame = STRATA_BLAME_LIBRARY,
                              .key = matches ? "status" : "match",
                              .message = text},
           message, arrival->bytes, envelope_of(message, label));
}

void report_probe(const strata_call_t *call, int source, int tag)
{
    char text[TEXT];
    const MPI_Status *status = call->status;
    snprintf(text, sizeof(text),
             "a probe's status has source %d and tag %d, where the standard requires source %d and "
             "tag %d (%s)",
             status->MPI_SOURCE, status->MPI_TAG,
             source == MPI_ANY_SOURCE ? status->MPI_SOURCE : source,
             tag == MPI_ANY_TAG ? status->MPI_TAG : tag, strata_library_name());
    strata_finding_report(&(strata_finding_t){.size = sizeof(strata_finding_t),
                                              .kind = "wrong-result",
                                              .severity = STRATA_ERROR,
                                              .blame = STRATA_BLAME_LIBRARY,
                                              .key = "probe",
                                              .message = text,
                                              .call = call->function->name,
                                              .where = checksum.callsites->current()->location});
}

void report_changed_buffer(const label_t *label)
{
    strata_finding_blame(cause_of(label->site, strata_world_rank()), STRATA_BLAME_APPLICATION,
                         "the program changed its send buffer before the send was complete");
}
