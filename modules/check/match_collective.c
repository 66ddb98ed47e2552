/* Brings each collective call to its meeting, and decides how long it may wait there.
 *
 * A call that synchronises loses nothing by waiting. Any other may be one that the program needs to
 * return early, or that it is faster for not waiting in, so its patience is rationed. */
#include "match_meeting.h"
#include "match_replay.h"

#include <string.h>

enum {
    PATIENCE = 1000 * MILLISECOND,
    GLANCE = 100 * MICROSECOND, /* for ranks that come together */
    GRACE = 100 * MILLISECOND,  /* for ranks that have started a call, to come to their wait */
    FREE_WAITS = 4,             /* at each site */
    SHARE = 50,                 /* further waits may take one part in so many of the run */
    FAR_AHEAD = 256,            /* open meetings */
};

/* The storage in a nonblocking operation. */
typedef struct ticket {
    uint64_t meeting; /* 0 if there is none */
    circle_t *circle; /* held */
    bool replayed;
} ticket_t;

static size_t ticket_key;
static int64_t began, spent;

/* Returns whether it has waited long, and in vain. */
static bool await(const circle_t *circle, uint64_t meeting, place_t place, bool synchronizes,
                  int64_t grace)
{
    habit_t *habit = match_habit(place.site->number);
    bool rationed = !synchronizes && habit->waits == FREE_WAITS;
    if (habit->waits < FREE_WAITS)
        habit->waits++;
    if (!meeting_is_open(meeting))
        return false;
    int64_t patience = PATIENCE;
    if (rationed) {
        int64_t now = match_now();
        began = began != 0 ? began : now;
        patience = GRACE + (now - began) / SHARE - spent;
    }
    if (habit->impatient || circle->broken || patience < GLANCE) {
        meeting_await(meeting, circle->holders > FAR_AHEAD ? MILLISECOND : GLANCE, grace);
        return false;
    }
    int64_t waited = meeting_await(meeting, patience < PATIENCE ? patience : PATIENCE, grace);
    spent += rationed ? waited : 0;
    return waited >= GRACE && meeting_is_open(meeting);
}

static void add_step(step_kind_t kind, int rank, token_kind_t token, uint64_t meeting,
                     place_t place)
{
    if (rank >= 0)
        replay_add((step_t){
            .kind = kind, .token = token_make(rank, token, (uint32_t)meeting), .place = place});
}

static void add_children(step_kind_t kind, const circle_t *circle, token_kind_t token,
                         uint64_t meeting, place_t place)
{
    for (int i = 0; i < circle->child_count; i++)
        add_step(kind, circle->children[i], token, meeting, place);
}

/* In the replay, it is a barrier along the tree. */
static void replay_blocking(const circle_t *circle, uint64_t meeting, place_t place)
{
    add_children(STEP_COLLECTIVE, circle, TOKEN_ENTERED, meeting, place);
    add_step(STEP_GIVE, circle->parent, TOKEN_ENTERED, meeting, place);
    add_step(STEP_COLLECTIVE, circle->parent, TOKEN_RELEASED, meeting, place);
    add_children(STEP_GIVE, circle, TOKEN_RELEASED, meeting, place);
}

/* Libraries make no barrier of a call that moves no data, and programs rely on that. */
static bool is_replayed(const strata_signature_t *function, const circle_t *circle,
                        const terms_t *terms)
{
    if (circle->broken ||
        ((terms->stated & 1U << ASPECT_AMOUNT) && terms->bytes == 0 && !circle->comm->inter))
        return false;
    return !(function->traits & STRATA_TRAIT_NEIGHBOR) &&
           (function->mode == STRATA_MODE_NONE || function->mode == STRATA_MODE_BLOCKING ||
            function->mode == STRATA_MODE_NONBLOCKING);
}

/* Also the calls that create persistent collectives, which may be started in any order. */
static int blocking_hook(strata_call_t *call, const strata_link_t *next)
{
    place_t place = place_of_call(call);
    if (!match_enter())
        return strata_call_proceed(call, next);
    circle_t *circle = circle_of_call(call);
    if (circle == NULL) {
        match_leave();
        return strata_call_proceed(call, next);
    }
    intent_t intent = intent_of(call, place, circle->comm);
    replay_catch_up(intent.synchronizes);
    uint64_t meeting = meeting_attend(circle, &intent);
    bool timed_out = await(circle, meeting, place, intent.synchronizes, 0);
    match_leave();

    int error = strata_call_proceed(call, next);
    if (!match_enter())
        return error;
    if (timed_out) {
        match_serve();
        match_habit(place.site->number)->impatient |= meeting_misses_neighbor(meeting);
    }
    if (is_replayed(call->function, circle, &intent.terms))
        replay_blocking(circle, meeting, place);
    if (error == MPI_SUCCESS && call->function->kind == STRATA_KIND_OTHER &&
        call->function->places[STRATA_ROLE_COMM] != 0)
        circle_derive(circle, meeting, call);
    circle_release(circle);
    match_leave_quietly();
    return error;
}

static bool duplicates(const strata_signature_t *nonblocking)
{
    return nonblocking->kind == STRATA_KIND_OTHER && strchr(nonblocking->parameters, 'C') != NULL;
}

/* Its ranks do not relay in the replay, since they need not reach their waits in any order. */
static int start_hook(strata_call_t *call, const strata_link_t *next)
{
    place_t place = place_of_call(call);
    if (call->operation_count == 0 || !match_enter())
        return strata_call_proceed(call, next);
    ticket_t *ticket = strata_operation_storage(call->operations[0], ticket_key);
    circle_t *circle = ticket->circle = circle_of_call(call);
    if (circle != NULL) {
        intent_t intent = intent_of(call, place, circle->comm);
        ticket->meeting = meeting_attend(circle, &intent);
        ticket->replayed = is_replayed(call->function, circle, &intent.terms);
        meeting_pass(ticket->meeting);
        match.duplicating += duplicates(call->function);
    }
    if (circle != NULL && ticket->replayed) {
        add_step(STEP_GIVE, circle->parent, TOKEN_ENTERED, ticket->meeting, place);
        add_children(STEP_GIVE, circle, TOKEN_RELEASED, ticket->meeting, place);
    }
    match_leave();
    return strata_call_proceed(call, next);
}

static bool is_compared(const strata_signature_t *function)
{
    return (function->traits & STRATA_TRAIT_COLLECTIVE) && function->kind != STRATA_KIND_INIT &&
           function->kind != STRATA_KIND_FINALIZE && function->kind != STRATA_KIND_FILE_END &&
           strstr(function->name, "_group") == NULL && strcmp(function->parameters, "C") != 0;
}

static const ticket_t *ticket_of(const strata_operation_t *operation)
{
    if (operation == NULL || !(operation->function->traits & STRATA_TRAIT_COLLECTIVE))
        return NULL;
    const ticket_t *ticket = strata_operation_storage(operation, ticket_key);
    return ticket->circle != NULL ? ticket : NULL;
}

/* A wait for one of several requests must not wait for any one of them. */
static int wait_hook(strata_call_t *call, const strata_link_t *next)
{
    bool blocks = !(call->function->traits & STRATA_TRAIT_POLLS);
    for (int i = 0; i < call->operation_count; i++) {
        const ticket_t *ticket = ticket_of(call->operations[i]);
        if (strata_likely(ticket == NULL) || !blocks || !match_enter())
            continue;
        place_t place = place_of_operation(call->operations[i]);
        if (!match_waits_for_all(call))
            meeting_pass(ticket->meeting);
        else if (await(ticket->circle, ticket->meeting, place, false, GRACE))
            match_habit(place.site->number)->impatient = true;
        match_leave();
    }
    return strata_call_proceed(call, next);
}

static void completed(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                      void *storage)
{
    (void)event;
    ticket_t *ticket = storage;
    circle_t *circle = ticket->circle;
    if (circle == NULL || !match_enter())
        return;
    if (ticket->replayed) {
        place_t place = place_of_operation(operation);
        bool waited = operation->outcome == STRATA_OUTCOME_DONE && match_waits_for_all(call);
        step_kind_t kind = waited && !circle->broken ? STEP_COLLECTIVE : STEP_FORGONE;
        add_children(kind, circle, TOKEN_ENTERED, ticket->meeting, place);
        add_step(kind, circle->parent, TOKEN_RELEASED, ticket->meeting, place);
    }
    match.duplicating -= duplicates(operation->function);
    circle_release(circle);
    ticket->circle = NULL;
    match_leave_quietly();
}

static void attend_last(circle_t *circle, place_t place)
{
    const intent_t intent = intent_plain(place);
    meeting_attend(circle, &intent);
}

void collectives_finalize(place_t place)
{
    circles_each(attend_last, place);
}

/* Libraries free a communicator without the other ranks, and programs rely on that. */
static void comm_freed(const strata_comm_t *comm, strata_call_t *call, void *storage)
{
    if (!match_enter())
        return;
    circle_t *circle = circle_of_comm(comm);
    if (circle != NULL) {
        const intent_t intent = intent_plain(place_of_call(call));
        meeting_pass(meeting_attend(circle, &intent));
        circle_release(circle);
        *(circle_t **)storage = NULL;
    }
    match_leave();
}

static bool has_request(const strata_signature_t *function)
{
    return function->mode == STRATA_MODE_NONBLOCKING || function->mode == STRATA_MODE_SPLIT;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->traits & STRATA_TRAIT_COLLECTIVE)
        terms_learn(function);
    if (function->kind == STRATA_KIND_WAIT)
        return wait_hook;
    return !is_compared(function) ? NULL : has_request(function) ? start_hook : blocking_hook;
}

static unsigned events_for(const strata_signature_t *function)
{
    return is_compared(function) && has_request(function) ? STRATA_EVENT_COMPLETED : 0;
}

strata_status_t match_collectives_open(strata_instance_t *self)
{
    const strata_observer_t observer = {sizeof(observer), hook_for, events_for, completed,
                                        .storage = sizeof(ticket_t)};
    meetings_open();
    strata_status_t status = circles_open(self, comm_freed);
    return status == STRATA_OK ? check.operations->observe(self, &observer, &ticket_key) : status;
}
