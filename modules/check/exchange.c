/* Takes accesses from their origins to their target, which looks for conflicts between origins.
 *
 * It adds no synchronisation that the program does not have. Those of a fence are sent before it
 * and picked up whenever they have come; those of MPI_Win_complete are there when MPI_Win_wait
 * returns; those of passive epochs stay with their origin until the window is freed. */
#include "window.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TAG_FENCED,
    TAG_STARTED,
    TAG_PASSIVE,
    MOST_CHANNELS = 64,               /* MPICH has 2048 communicators in all */
    MOST_PASSIVE = MOST_ACCESSES / 4, /* of one origin, so that a target has room for several */
    MOST_EXTENTS = 4096,              /* ranks whose windows of unequal sizes each member knows */
    PATIENCE = 2,                     /* fences for which an epoch's stragglers are awaited */
};

typedef struct letter {
    struct letter *next;
    MPI_Request request;
    access_t accesses[];
} letter_t;

typedef struct channel {
    MPI_Comm comm;
    letter_t *letters; /* on their way */
    accesses_t fenced, passive;
    int64_t balance; /* letters sent, less those received */
} channel_t;

static _Atomic int channel_count;

static void learn_extents(window_t *window, MPI_Comm comm)
{
    window->extents = calloc((size_t)window->comm->size, sizeof(extent_t));
    int mine = window->extents != NULL, all = 0;
    quiet.Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, comm);
    window->extents_known = all && quiet.Allgather(&window->own, 2, MPI_INT64_T, window->extents, 2,
                                                   MPI_INT64_T, comm) == MPI_SUCCESS;
    if (!window->extents_known) {
        free(window->extents);
        window->extents = NULL;
    }
}

/* A twin shows that all members run this module. The calls are made on the program's communicator,
 * where its own collective call has just fixed their order. */
void exchange_open(window_t *window)
{
    const strata_comm_t *comm = window->comm;
    if (check.piggyback->twin(comm) == MPI_COMM_NULL)
        return;
    channel_t *channel = calloc(1, sizeof(*channel));
    extent_t own = window->own;
    int64_t mine[] = {channel != NULL && channel_count < MOST_CHANNELS, own.size, -own.size,
                      own.unit, -own.unit};
    int64_t least[5] = {0};
    if (quiet.Allreduce(mine, least, 5, MPI_INT64_T, MPI_MIN, comm->handle) == MPI_SUCCESS) {
        window->extents_known = least[1] == -least[2] && least[3] == -least[4];
        if (!window->extents_known && comm->size <= MOST_EXTENTS)
            learn_extents(window, comm->handle);
    }
    if (channel == NULL || !least[0] ||
        quiet.Comm_split(comm->handle, 0, comm->rank, &channel->comm) != MPI_SUCCESS) {
        free(channel);
        return;
    }
    quiet.Comm_set_errhandler(channel->comm, MPI_ERRORS_RETURN);
    channel_count++;
    window->channel = channel;
}

static void sweep_letters(channel_t *channel, bool wait)
{
    for (letter_t **link = &channel->letters; *link != NULL;) {
        letter_t *letter = *link;
        int done = wait;
        if (wait)
            quiet.Wait(&letter->request, MPI_STATUS_IGNORE);
        else
            quiet.Test(&letter->request, &done, MPI_STATUS_IGNORE);
        if (done) {
            *link = letter->next;
            free(letter);
        } else {
            link = &letter->next;
        }
    }
}

static void send_letter(channel_t *channel, int target, int tag, const access_t *items,
                        size_t count)
{
    letter_t *letter = malloc(sizeof(*letter) + count * sizeof(*items));
    if (letter == NULL) {
        /* The target waits for this one. */
        if (tag == TAG_STARTED)
            channel->balance += quiet.Send(NULL, 0, MPI_BYTE, target, tag, channel->comm) == 0;
        return;
    }
    if (count > 0)
        memcpy(letter->accesses, items, count * sizeof(*items));
    if (quiet.Isend(letter->accesses, (int)(count * sizeof(*items)), MPI_BYTE, target, tag,
                    channel->comm, &letter->request) != MPI_SUCCESS) {
        free(letter);
        return;
    }
    letter->next = channel->letters;
    channel->letters = letter;
    channel->balance++;
}

/* How many accesses from `first` on are for this target. */
static size_t count_for(const accesses_t *list, size_t first, int target)
{
    size_t end = first;
    while (end < list->count && list->items[end].target == target)
        end++;
    return end - first;
}

static void send_by_target(channel_t *channel, int tag, const accesses_t *list)
{
    for (size_t first = 0, count = 0; first < list->count; first += count) {
        int target = list->items[first].target;
        count = count_for(list, first, target);
        send_letter(channel, target, tag, &list->items[first], count);
    }
}

void exchange_send_fenced(window_t *window, const accesses_t *accesses)
{
    if (window->channel != NULL)
        send_by_target(window->channel, TAG_FENCED, accesses);
}

void exchange_send_started(window_t *window, const accesses_t *accesses)
{
    const group_epoch_t *epoch = &window->started;
    if (window->channel == NULL)
        return;
    sweep_letters(window->channel, false);
    size_t first = 0;
    for (int i = 0; epoch->ranks != NULL && i < epoch->count; i++) {
        size_t count = count_for(accesses, first, epoch->ranks[i]);
        if (epoch->ranks[i] >= 0)
            send_letter(window->channel, epoch->ranks[i], TAG_STARTED,
                        count > 0 ? &accesses->items[first] : NULL, count);
        first += count;
    }
}

void exchange_keep_own(window_t *window, const access_t *access)
{
    if (window->channel != NULL)
        accesses_append(&window->channel->fenced, access, 1);
}

void exchange_keep_passive(window_t *window, const accesses_t *accesses)
{
    for (size_t i = 0; window->channel != NULL && i < accesses->count; i++)
        if ((!accesses->items[i].exclusive || window->dynamic) &&
            window->channel->passive.count < MOST_PASSIVE)
            accesses_append(&window->channel->passive, &accesses->items[i], 1);
}

/* Without memory the letter is still taken, by truncation. */
static void receive(channel_t *channel, MPI_Message message, MPI_Status status, accesses_t *into)
{
    channel->balance--;
    int bytes = (int)strata_status_bytes(&status);
    access_t *items = malloc((size_t)bytes + 1);
    if (quiet.Mrecv(items, items != NULL ? bytes : 0, MPI_BYTE, &message, &status) == MPI_SUCCESS &&
        items != NULL)
        accesses_append(into, items, (size_t)bytes / sizeof(*items));
    free(items);
}

static void judge(const window_t *window, accesses_t *list)
{
    for (size_t i = 0; window->dynamic && i < list->count; i++) {
        const access_t *access = &list->items[i];
        if (exposure_covers(window, access->low, access->high, true))
            continue;
        char text[160];
        snprintf(text, sizeof(text),
                 "%s reaches address %#" PRIx64 ", which rank %d has not attached to the window",
                 access_name(access), access->low, strata_world_rank());
        access_report(access, NULL, window->comm,
                      (strata_finding_t){.kind = "buffer-overrun",
                                         .severity = STRATA_ERROR,
                                         .key = "window-bounds",
                                         .message = text});
    }
    conflicts_report(list, window->comm, false);
    accesses_free(list);
}

void exchange_after_fence(window_t *window)
{
    channel_t *channel = window->channel;
    if (channel == NULL)
        return;
    MPI_Message message;
    MPI_Status status;
    for (int found = 0; quiet.Improbe(MPI_ANY_SOURCE, TAG_FENCED, channel->comm, &found, &message,
                                      &status) == MPI_SUCCESS &&
                        found;) {
        receive(channel, message, status, &channel->fenced);
    }
    sweep_letters(channel, false);

    accesses_t *fenced = &channel->fenced, due = {0};
    size_t kept = 0;
    for (size_t i = 0; i < fenced->count; i++) {
        if (fenced->items[i].fence + PATIENCE <= window->fences)
            accesses_append(&due, &fenced->items[i], 1);
        else
            fenced->items[kept++] = fenced->items[i];
    }
    fenced->count = kept;
    judge(window, &due);
}

void exchange_after_wait(window_t *window)
{
    const group_epoch_t *epoch = &window->posted;
    if (window->channel == NULL)
        return;
    accesses_t arrived = {0};
    pthread_mutex_unlock(&window->lock);
    for (int i = 0; epoch->ranks != NULL && i < epoch->count; i++) {
        MPI_Message message;
        MPI_Status status;
        if (epoch->ranks[i] >= 0 &&
            quiet.Mprobe(epoch->ranks[i], TAG_STARTED, window->channel->comm, &message, &status) ==
                MPI_SUCCESS)
            receive(window->channel, message, status, &arrived);
    }
    pthread_mutex_lock(&window->lock);
    judge(window, &arrived);
}

static int by_target(const void *left, const void *right)
{
    return ((const access_t *)left)->target - ((const access_t *)right)->target;
}

/* No member sends any more, so all letters have come when the balances add up to nothing. */
static void receive_rest(channel_t *channel)
{
    MPI_Message message;
    MPI_Status status;
    for (int64_t away = 1; away > 0;) {
        for (int found = 0; quiet.Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, channel->comm, &found,
                                          &message, &status) == MPI_SUCCESS &&
                            found;) {
            accesses_t unmatched = {0},
                       *lists[] = {&channel->fenced, &unmatched, &channel->passive};
            receive(channel, message, status, lists[status.MPI_TAG]);
            accesses_free(&unmatched);
        }
        if (quiet.Allreduce(&channel->balance, &away, 1, MPI_INT64_T, MPI_SUM, channel->comm) !=
            MPI_SUCCESS)
            return;
    }
}

void exchange_close(window_t *window)
{
    channel_t *channel = window->channel;
    if (channel == NULL)
        return;
    if (channel->passive.count > 0)
        qsort(channel->passive.items, channel->passive.count, sizeof(access_t), by_target);
    send_by_target(channel, TAG_PASSIVE, &channel->passive);
    accesses_free(&channel->passive);

    receive_rest(channel);
    judge(window, &channel->fenced);
    judge(window, &channel->passive);
    sweep_letters(channel, true);
    quiet.Comm_free(&channel->comm);
    free(channel);
    channel_count--;
    window->channel = NULL;
}
