/* Pairs announcements with the headers that arrive; either may come first. */
#include "match_inbox.h"

#include "match_replay.h"
#include "match_table.h"

#include <stdlib.h>

enum {
    MOST_LETTERS = 1 << 15,
    MOST_ABANDONED = 1 << 12,
    MOST_SPARE = 64,
    LINGER = 1000 * MILLISECOND,
    LATE_NOTE = 500 * MILLISECOND,
};

typedef struct letter {
    TAILQ_ENTRY(letter) link;
    announcement_t sent;
    uint64_t came;  /* the replay's tail at that time */
    uint64_t taken; /* by a receive, in the trial with this number */
} letter_t;

static TAILQ_HEAD(, letter) letters = TAILQ_HEAD_INITIALIZER(letters),
                            spare_letters = TAILQ_HEAD_INITIALIZER(spare_letters);
static TAILQ_HEAD(, posted) receives = TAILQ_HEAD_INITIALIZER(receives),
                            spare_receives = TAILQ_HEAD_INITIALIZER(spare_receives);

/* By sender and number: a letter, or `received` for a message whose announcement is still due. */
static match_table_t by_number;
static letter_t received;

/* By sender, the last number for whose announcement there was no room. */
static match_table_t refused;

static size_t letter_count, abandoned_count;
static int probed;
static uint64_t trial;
static bool lost_track; /* of a receive, so a message that is left may have had one */

static token_t key_of(int sender, uint32_t number)
{
    return token_make(sender, TOKEN_SENT, number);
}

static void remove_letter(letter_t *letter)
{
    TAILQ_REMOVE(&letters, letter, link);
    if (letter_count-- > MOST_SPARE)
        free(letter);
    else
        TAILQ_INSERT_HEAD(&spare_letters, letter, link);
}

static void read_announcement(int from, const void *note)
{
    const announcement_t *sent = note;
    token_t key = key_of(from, sent->number);
    if (match_table_take(&by_number, key) != NULL)
        return;
    letter_t *letter = TAILQ_FIRST(&spare_letters);
    if (letter != NULL)
        TAILQ_REMOVE(&spare_letters, letter, link);
    else if (letter_count < MOST_LETTERS)
        letter = malloc(sizeof(*letter));
    if (letter == NULL || !match_table_put(&by_number, key, letter)) {
        free(letter);
        match_table_put(&refused, key_of(from, 0), (void *)(uintptr_t)sent->number);
        return;
    }
    *letter = (letter_t){.sent = *sent, .came = replay_tail()};
    TAILQ_INSERT_TAIL(&letters, letter, link);
    letter_count++;
}

/* The send was cancelled, or refused. */
static void read_withdrawal(int from, const void *note)
{
    token_t key = key_of(from, *(const uint32_t *)note);
    letter_t *letter = match_table_take(&by_number, key);
    if (letter == NULL)
        return;
    remove_letter(letter);
    replay_forgo(key);
}

void inbox_open(void)
{
    notes_listen(NOTE_ANNOUNCEMENT, read_announcement);
    notes_listen(NOTE_WITHDRAWAL, read_withdrawal);
}

posted_t *inbox_post(const posted_t *receive)
{
    posted_t *kept = TAILQ_FIRST(&spare_receives);
    if (kept != NULL)
        TAILQ_REMOVE(&spare_receives, kept, link);
    else
        kept = malloc(sizeof(*kept));
    lost_track |= kept == NULL;
    if (kept != NULL) {
        *kept = *receive;
        TAILQ_INSERT_TAIL(&receives, kept, link);
    }
    return kept;
}

void inbox_unpost(posted_t *receive)
{
    TAILQ_REMOVE(&receives, receive, link);
    TAILQ_INSERT_HEAD(&spare_receives, receive, link);
}

void inbox_abandon(posted_t *receive)
{
    receive->abandoned = true;
    receive->type = NULL;
    if (abandoned_count++ < MOST_ABANDONED)
        return;
    lost_track = true;
    inbox_unpost(receive);
}

static bool may_be_refused(int sender, uint32_t number)
{
    uint32_t last = (uint32_t)(uintptr_t)match_table_get(&refused, key_of(sender, 0));
    return last != 0 && (int32_t)(number - last) <= 0;
}

bool inbox_collect(const posted_t *receive, int sender, uint32_t number)
{
    letter_t *letter = match_table_take(&by_number, key_of(sender, number));
    if (letter != NULL && letter != &received) {
        bool early = receive != NULL && letter->came <= receive->start;
        remove_letter(letter);
        return early;
    }
    if (!may_be_refused(sender, number))
        lost_track |= !match_table_put(&by_number, key_of(sender, number), &received);
    return false;
}

bool inbox_fetch(int sender, uint32_t number, announcement_t *found)
{
    for (int64_t start = match_now(), waited = 0;; waited = match_now() - start) {
        const letter_t *letter = match_table_get(&by_number, key_of(sender, number));
        if (letter != NULL)
            *found = letter->sent;
        if (letter != NULL || waited >= LATE_NOTE || may_be_refused(sender, number))
            return letter != NULL;
        match_idle(waited);
    }
}

static bool fits(const posted_t *receive, const announcement_t *sent)
{
    return receive->comm == sent->comm &&
           (receive->sender == MPI_ANY_SOURCE || receive->sender == sent->sender) &&
           (receive->tag == MPI_ANY_TAG || receive->tag == sent->tag);
}

static letter_t *first_fit(const posted_t *receive, int sender)
{
    letter_t *letter;
    TAILQ_FOREACH(letter, &letters, link)
    if (letter->taken != trial && fits(receive, &letter->sent) &&
        (sender == MPI_ANY_SOURCE || sender == letter->sent.sender))
        return letter;
    return NULL;
}

bool inbox_linger(const posted_t *receive)
{
    for (int64_t start = 0; replay_lags() && letter_count <= MOST_SPARE;) {
        trial++;
        if (first_fit(receive, MPI_ANY_SOURCE) != NULL)
            break;
        int64_t now = match_now();
        start = start != 0 ? start : now;
        if (now - start >= LINGER)
            return false;
        match_idle(now - start);
    }
    return true;
}

/* Begins a trial, in which each open receive before `end` takes its message. */
static void deal_out(const posted_t *end)
{
    trial++;
    for (posted_t *receive = TAILQ_FIRST(&receives); receive != NULL && receive != end;
         receive = TAILQ_NEXT(receive, link)) {
        letter_t *letter = first_fit(receive, MPI_ANY_SOURCE);
        if (letter != NULL)
            letter->taken = trial;
    }
}

/* MPICH also calls it a truncation if a message ends inside an element of a derived type. */
static bool is_misfit(const posted_t *receive, const announcement_t *sent)
{
    if (receive->room < 0)
        return false;
    if (sent->bytes > receive->room)
        return true;
    const digest_t expected = digest_of(receive->type, sent->bytes);
    return digest_compare(&sent->digest, &expected) != LIKENESS_SAME;
}

/* A wildcard may have met the first message of any sender. */
static const letter_t *find_misfit(const posted_t *receive, const letter_t *likeliest)
{
    if (likeliest == NULL || is_misfit(receive, &likeliest->sent))
        return likeliest;
    const letter_t *letter;
    TAILQ_FOREACH(letter, &letters, link)
    if (fits(receive, &letter->sent) && is_misfit(receive, &letter->sent) &&
        letter == first_fit(receive, letter->sent.sender))
        return letter;
    return NULL;
}

bool inbox_find_misfit(const posted_t *receive, int sender, announcement_t *found)
{
    for (int64_t start = match_now(), waited = 0; waited < LATE_NOTE;
         waited = match_now() - start) {
        match_idle(waited);
        deal_out(receive);
        const letter_t *letter = first_fit(receive, sender);
        letter = find_misfit(receive, letter != NULL ? letter : first_fit(receive, MPI_ANY_SOURCE));
        if (letter != NULL) {
            *found = letter->sent;
            return true;
        }
    }
    return false;
}

/* Unless the library has found a fault, a receive is judged only if its message is certain. */
static bool report_misfits(bool failed)
{
    bool found = false,
         certain = !match.threads && probed <= 0 && !lost_track && refused.count == 0;
    const posted_t *receive;
    trial++;
    TAILQ_FOREACH(receive, &receives, link)
    {
        if (receive->truncated && !receive->abandoned)
            return true;
        letter_t *letter = first_fit(receive, MPI_ANY_SOURCE);
        const letter_t *misfit = receive->abandoned ? NULL : find_misfit(receive, letter);
        if (misfit != NULL && (failed || (certain && misfit == letter))) {
            report_misfit(&misfit->sent, receive);
            found = true;
        }
        if (letter != NULL)
            letter->taken = trial;
        certain &= receive->sender != MPI_ANY_SOURCE || letter == NULL;
    }
    return found;
}

bool inbox_last_words(bool failed)
{
    int64_t start = match_now(), waited = 0;
    do {
        match_idle(waited);
        if (report_misfits(failed))
            return true;
        waited = match_now() - start;
    } while (failed && waited < LATE_NOTE && !TAILQ_EMPTY(&receives));
    return false;
}

void inbox_count_probed(int change)
{
    probed += change;
}

bool inbox_has_no_receive(int sender, uint32_t number, uint64_t *comm, int *tag)
{
    const letter_t *letter = match_table_get(&by_number, key_of(sender, number));
    if (letter == NULL || letter == &received || lost_track)
        return false;
    const posted_t *receive;
    TAILQ_FOREACH(receive, &receives, link)
    if (fits(receive, &letter->sent))
        return false;
    *comm = letter->sent.comm;
    *tag = letter->sent.tag;
    return true;
}

void inbox_finish(void)
{
    if (lost_track)
        return;
    deal_out(NULL);
    const letter_t *letter;
    TAILQ_FOREACH(letter, &letters, link)
    if (letter->taken != trial)
        report_never_received(&letter->sent);
}
