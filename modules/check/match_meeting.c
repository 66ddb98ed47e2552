/* Relays the notes of each open meeting. If the pairs of ranks have terms of their own and their
 * balance is off, a second round sends each share to its receiver, to find the pair. */
#include "match_meeting.h"

#include "match_table.h"
#include "match_verdict.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_MEETINGS = 1 << 15,
    MOST_DISPUTES = 16,          /* that are worth a wait */
    DISPUTE = 500 * MILLISECOND, /* to hear the other ranks, so that the minority is right */
};

_Static_assert(sizeof(summary_t) <= NOTE_LIMIT, "a summary is one note");

typedef enum word {
    WORD_OVER,
    WORD_BROKEN,   /* over, and so is the circle's order */
    WORD_COMPARE,  /* the shares */
    WORD_COMPARED, /* upwards */
} word_t;

typedef struct signal_note {
    uint64_t meeting;
    uint64_t word;
} signal_note_t;

typedef struct share_note {
    uint64_t meeting;
    share_t share; /* whose peer is the sender */
    strata_shared_location_t where;
    uint64_t function;
} share_note_t;

typedef struct meeting {
    uint64_t key, number;
    circle_t *circle; /* NULL until this rank has come */
    intent_t intent;

    /* The latest summary from each neighbour, in the order in which they were first heard. */
    int heard, whole;
    int senders[BRANCHES + 1];
    summary_t *summaries[BRANCHES + 1];

    bool sent_up, gone_ahead, reported;
    bool comparing;
    int due; /* shares and children, in the second round */
} meeting_t;

static match_table_t meetings;
static bool overwhelmed;

static meeting_t *meeting_for(uint64_t key)
{
    meeting_t *meeting = match_table_get(&meetings, key);
    if (meeting != NULL)
        return meeting;
    overwhelmed |= meetings.count == MOST_MEETINGS;
    meeting = overwhelmed ? NULL : calloc(1, sizeof(*meeting));
    if (meeting == NULL || !match_table_put(&meetings, key, meeting)) {
        free(meeting);
        overwhelmed = true;
        return NULL;
    }
    meeting->key = key;
    return meeting;
}

static const summary_t *summary_from(const meeting_t *meeting, int rank)
{
    for (int i = 0; i < meeting->heard; i++)
        if (meeting->senders[i] == rank)
            return meeting->summaries[i];
    return NULL;
}

static void add_all(summary_t *into, const summary_t *from)
{
    for (int i = 0; from != NULL && i < from->count; i++)
        summary_add(into, &from->parties[i]);
    into->balance += from != NULL ? from->balance : 0;
    into->reported |= from != NULL && from->reported;
}

/* What this rank knows, but for what it has from `except`. */
static void gather(const meeting_t *meeting, int except, summary_t *summary)
{
    const circle_t *circle = meeting->circle;
    memset(summary, 0, offsetof(summary_t, parties));
    summary->meeting = meeting->key;
    summary->balance = meeting->intent.balance;
    summary->reported = meeting->reported;
    if (circle->parent != except)
        add_all(summary, summary_from(meeting, circle->parent));
    summary_add(summary, &(party_t){meeting->intent.terms, circle->position, circle->position, 1});
    for (int i = 0; i < circle->child_count; i++)
        if (circle->children[i] != except)
            add_all(summary, summary_from(meeting, circle->children[i]));
}

static void tell_children(const meeting_t *meeting, word_t word)
{
    const signal_note_t note = {meeting->key, word};
    for (int i = 0; i < meeting->circle->child_count; i++)
        note_send(meeting->circle->children[i], NOTE_SIGNAL, &note, sizeof(note));
}

static void close_meeting(meeting_t *meeting, word_t word)
{
    meeting->circle->broken |= word == WORD_BROKEN;
    tell_children(meeting, word);
    match_table_take(&meetings, meeting->key);
    for (int i = 0; i < meeting->heard; i++)
        free(meeting->summaries[i]);
    free(meeting->intent.shares);
    circle_release(meeting->circle);
    free(meeting);
}

static void end_comparison(meeting_t *meeting)
{
    if (!meeting->comparing || meeting->due > 0)
        return;
    const signal_note_t note = {meeting->key, WORD_COMPARED};
    meeting->comparing = false;
    if (meeting->circle->parent >= 0)
        note_send(meeting->circle->parent, NOTE_SIGNAL, &note, sizeof(note));
    else
        close_meeting(meeting, WORD_OVER);
}

static void begin_comparison(meeting_t *meeting)
{
    const circle_t *circle = meeting->circle;
    const intent_t *intent = &meeting->intent;
    tell_children(meeting, WORD_COMPARE);
    meeting->comparing = true;
    meeting->due += circle->child_count;
    for (int i = 0; i < intent->share_count; i++) {
        share_note_t note = {meeting->key, intent->shares[i], intent->terms.where,
                             intent->terms.function};
        int rank = roster_world_rank(circle->comm, note.share.peer);
        note.share.peer = circle->position;
        if (note.share.receives)
            meeting->due++;
        else
            note_send(rank, NOTE_BLOCK, &note, sizeof(note));
    }
    end_comparison(meeting);
}

/* Between two neighbours there may be several shares, and libraries pair them differently. */
static share_t *room_for(const intent_t *intent, const share_t *sent)
{
    share_t *room = NULL;
    for (int i = intent->share_count; i-- > 0 && intent->shares[i].receives;) {
        share_t *share = &intent->shares[i];
        if (share->peer == sent->peer && !share->compared &&
            (room == NULL || share_likeness(sent, share) <= share_likeness(sent, room)))
            room = share;
    }
    return room;
}

static void read_share(int from, const void *data)
{
    const share_note_t *note = data;
    meeting_t *meeting = match_table_get(&meetings, note->meeting);
    share_t *room = meeting != NULL ? room_for(&meeting->intent, &note->share) : NULL;
    if (room == NULL)
        return;
    const terms_t *terms = &meeting->intent.terms;
    room->compared = true;
    if (share_likeness(&note->share, room) != LIKENESS_SAME)
        report_unlike_shares(
            &note->share, room,
            (strata_related_t){from, match_function((uint16_t)note->function)->name, note->where},
            (strata_related_t){strata_world_rank(), match_function(terms->function)->name,
                               terms->where});
    meeting->due--;
    end_comparison(meeting);
}

static void read_signal(int from, const void *data)
{
    (void)from;
    const signal_note_t *note = data;
    meeting_t *meeting = match_table_get(&meetings, note->meeting);
    if (meeting == NULL || meeting->circle == NULL)
        return;
    if (note->word == WORD_COMPARE) {
        begin_comparison(meeting);
    } else if (note->word == WORD_COMPARED) {
        meeting->due--;
        end_comparison(meeting);
    } else {
        close_meeting(meeting, (word_t)note->word);
    }
}

/* Returns the aspect in dispute. */
static aspect_t judge(meeting_t *meeting, const summary_t *summary)
{
    circle_t *circle = meeting->circle;
    aspect_t aspect = summary->count > 1 ? summary_dispute(summary) : ASPECTS;
    if (aspect != ASPECTS && !summary->reported && !circle->broken) {
        report_dispute(summary, aspect, circle->comm, circle->object);
        meeting->reported = true;
    }
    circle->broken |= aspect == ASPECT_FUNCTION;
    return aspect;
}

static void relay(meeting_t *meeting)
{
    const circle_t *circle = meeting->circle;
    if (circle == NULL || meeting->sent_up || meeting->whole < circle->child_count)
        return;
    summary_t summary;
    gather(meeting, circle->parent, &summary);
    summary.whole = meeting->sent_up = true;
    if (circle->parent >= 0) {
        note_send(circle->parent, NOTE_SUMMARY, &summary, summary_size(&summary));
        return;
    }
    aspect_t aspect = judge(meeting, &summary);
    if (summary.balance != 0 && aspect > ASPECT_ROOT && !circle->broken)
        begin_comparison(meeting);
    else
        close_meeting(meeting, circle->broken ? WORD_BROKEN : WORD_OVER);
}

static void read_summary(int from, const void *note)
{
    const summary_t *summary = note;
    meeting_t *meeting = meeting_for(summary->meeting);
    if (meeting == NULL)
        return;
    int place = 0;
    while (place < meeting->heard && meeting->senders[place] != from)
        place++;
    summary_t *copy =
        place <= BRANCHES ? realloc(meeting->summaries[place], summary_size(summary)) : NULL;
    if (copy == NULL)
        return;
    meeting->summaries[place] = memcpy(copy, summary, summary_size(summary));
    meeting->senders[place] = from;
    meeting->heard += place == meeting->heard;
    meeting->whole += summary->whole;
    relay(meeting);
}

void meetings_open(void)
{
    notes_listen(NOTE_SUMMARY, read_summary);
    notes_listen(NOTE_SIGNAL, read_signal);
    notes_listen(NOTE_BLOCK, read_share);
}

uint64_t meeting_attend(circle_t *circle, const intent_t *intent)
{
    uint64_t key = circle_meeting(circle, circle->calls++);
    meeting_t *meeting = meeting_for(key);
    if (meeting == NULL || meeting->circle != NULL) {
        free(intent->shares);
        return key;
    }
    meeting->circle = circle;
    meeting->number = circle->calls - 1;
    meeting->intent = *intent;
    circle->holders++;
    relay(meeting);
    return key;
}

/* A rank that finds a dispute says so in what it shows, so that its neighbours do not repeat it. */
static void go_ahead(meeting_t *meeting)
{
    const circle_t *circle = meeting->circle;
    summary_t summary;
    gather(meeting, MPI_UNDEFINED, &summary);
    bool was_reported = meeting->reported;
    if (meeting->comparing)
        return;
    judge(meeting, &summary);
    if (meeting->gone_ahead && meeting->reported == was_reported)
        return;
    meeting->gone_ahead = true;
    for (int i = meeting->sent_up ? 0 : -1; i < circle->child_count; i++) {
        int rank = i < 0 ? circle->parent : circle->children[i];
        gather(meeting, rank, &summary);
        if (rank >= 0)
            note_send(rank, NOTE_SUMMARY, &summary, summary_size(&summary));
    }
}

static bool has_heard_children(const meeting_t *meeting)
{
    bool parent = summary_from(meeting, meeting->circle->parent) != NULL;
    return meeting->heard - parent == meeting->circle->child_count;
}

static bool is_hopeless(const meeting_t *meeting)
{
    const circle_t *circle = meeting->circle;
    return has_heard_children(meeting) &&
           (meeting->whole < circle->child_count || summary_from(meeting, circle->parent) != NULL);
}

static bool is_disputed(const meeting_t *meeting)
{
    summary_t summary;
    if (meeting->heard == 0 || meeting->circle->broken)
        return false;
    gather(meeting, MPI_UNDEFINED, &summary);
    return summary.count > 1 && !summary.reported && summary_dispute(&summary) != ASPECTS;
}

int64_t meeting_await(uint64_t key, int64_t patience, int64_t grace)
{
    static int disputes;
    int64_t start = match_now(), waited = 0, limit = patience;
    bool disputed = false;
    for (int seen = 0;; waited = match_now() - start) {
        match_idle(waited);
        meeting_t *meeting = match_table_get(&meetings, key);
        if (meeting == NULL || meeting->circle == NULL)
            return waited;
        if (meeting->heard + meeting->whole != seen && !disputed) {
            seen = meeting->heard + meeting->whole;
            disputed = disputes < MOST_DISPUTES && is_disputed(meeting);
            disputes += disputed;
            limit = disputed               ? waited + DISPUTE
                    : is_hopeless(meeting) ? MIN(limit, waited + grace)
                                           : limit;
        }
        if (waited >= limit) {
            go_ahead(meeting);
            return waited;
        }
    }
}

void meeting_pass(uint64_t key)
{
    if (match.duplicating == 0)
        match_serve();
    meeting_t *meeting = match_table_get(&meetings, key);
    if (meeting == NULL || meeting->circle == NULL)
        return;
    if (match.duplicating == 0 && is_disputed(meeting))
        meeting_await(key, 0, 0);
    else
        go_ahead(meeting);
}

bool meeting_is_open(uint64_t key)
{
    return match_table_get(&meetings, key) != NULL;
}

bool meeting_misses_neighbor(uint64_t key)
{
    const meeting_t *meeting = match_table_get(&meetings, key);
    if (meeting == NULL || meeting->circle == NULL)
        return false;
    int parent = meeting->circle->parent;
    return !has_heard_children(meeting) || (parent >= 0 && summary_from(meeting, parent) == NULL);
}

static meeting_t *attended_at(size_t slot)
{
    meeting_t *meeting = meetings.slots[slot].value;
    return meeting != NULL && meeting->circle != NULL && !meeting->circle->broken ? meeting : NULL;
}

static bool attends_any(void)
{
    for (size_t slot = 0; slot < meetings.capacity; slot++)
        if (attended_at(slot) != NULL)
            return true;
    return false;
}

/* Only the oldest open meeting of a circle can show how its calls got out of step. */
static bool is_oldest(const meeting_t *meeting)
{
    return !meeting_is_open(circle_meeting(meeting->circle, meeting->number - 1));
}

void meetings_last_words(bool failed)
{
    for (int64_t start = match_now(), waited = 0; failed && waited < DISPUTE && attends_any();
         waited = match_now() - start)
        match_idle(waited);
    for (int pass = 0; pass < 2; pass++)
        for (size_t slot = 0; slot < meetings.capacity; slot++)
            if (attended_at(slot) != NULL && is_oldest(attended_at(slot)) == (pass == 0))
                go_ahead(attended_at(slot));
}
