/* Words the findings on point-to-point messages. */
#include "match_inbox.h"

static strata_related_t send_of(const announcement_t *sent)
{
    return (strata_related_t){sent->sender, match_function((uint16_t)sent->function)->name,
                              sent->where};
}

/* `calls` has the culprit first. */
static charge_t charge_for(const announcement_t *sent, const char *kind, const char *rule,
                           strata_severity_t severity, const strata_related_t *calls)
{
    return (charge_t){kind,
                      rule,
                      severity,
                      calls,
                      2,
                      1,
                      {{"sender", NULL, sent->sender},
                       {"receiver", NULL, strata_world_rank()},
                       {"tag", NULL, sent->tag},
                       {"bytes", NULL, sent->bytes}}};
}

static void report_pair(charge_t charge, const announcement_t *sent, const strata_type_t *type,
                        MPI_Count room, const char *link, const char *remark)
{
    char ours[DIGEST_TEXT], theirs[DIGEST_TEXT];
    const digest_t expected = digest_of(type, room);
    charge.details[4] =
        (strata_detail_t){"sent", digest_text(&sent->digest, sent->bytes, theirs), 0};
    charge.details[5] = (strata_detail_t){"expected", digest_text(&expected, room, ours), 0};
    match_report(&charge, "rank %d sends %s with tag %d, but rank %d %s %s%s", sent->sender, theirs,
                 sent->tag, strata_world_rank(), link, ours, remark);
}

void report_unlike_types(const announcement_t *sent, place_t place, const strata_type_t *type,
                         MPI_Count room, likeness_t likeness)
{
    const strata_related_t calls[] = {match_own_call(place), send_of(sent)};
    report_pair(charge_for(sent, "type-mismatch", "signature", likeness_severity(likeness), calls),
                sent, type, room, "receives it as", likeness_remark(likeness));
}

void report_misfit(const announcement_t *sent, const posted_t *receive)
{
    strata_related_t calls[2] = {match_own_call(receive->place)};
    if (sent != NULL && sent->bytes <= receive->room) {
        const digest_t expected = digest_of(receive->type, sent->bytes);
        report_unlike_types(sent, receive->place, receive->type, receive->room,
                            digest_compare(&sent->digest, &expected));
        return;
    }
    if (sent != NULL) {
        calls[1] = send_of(sent);
        report_pair(charge_for(sent, "type-mismatch", "truncation", STRATA_ERROR, calls), sent,
                    receive->type, receive->room, "has room for",
                    ": the message is longer than its receive");
        return;
    }
    char ours[DIGEST_TEXT];
    const digest_t expected = digest_of(receive->type, receive->room);
    match_report(&(charge_t){"type-mismatch", "truncation", STRATA_ERROR, calls, 1, 1, {{0}}},
                 "a message is longer than its receive on rank %d, which has room for %s",
                 strata_world_rank(), digest_text(&expected, receive->room, ours));
}

void report_not_ready(const announcement_t *sent, place_t place, bool proven)
{
    const strata_related_t calls[] = {send_of(sent), match_own_call(place)};
    charge_t charge = charge_for(sent, "invalid-argument", "ready-send",
                                 proven ? STRATA_ERROR : STRATA_WARNING, calls);
    match_report(&charge,
                 proven
                     ? "rank %d made a ready send with tag %d before rank %d had posted the "
                       "receive"
                     : "rank %d makes a ready send with tag %d, but cannot know that rank %d has "
                       "entered its blocking receive",
                 sent->sender, sent->tag, strata_world_rank());
}

void report_never_received(const announcement_t *sent)
{
    char text[DIGEST_TEXT];
    const strata_related_t send = send_of(sent);
    charge_t charge = charge_for(sent, "leak", "never-received", STRATA_WARNING, &send);
    charge.count = 1;
    match_report(&charge, "rank %d sent %s with tag %d to rank %d, which never received it",
                 sent->sender, digest_text(&sent->digest, sent->bytes, text), sent->tag,
                 strata_world_rank());
}
