/* Follows a window's epochs, and checks each synchronisation against them. */
#include "rules.h"
#include "window.h"

#include <stdlib.h>

typedef struct sync {
    int asserts;                                               /* that it accepts */
    bool (*before)(window_t *, const strata_call_t *);         /* whether it is in order */
    void (*after)(window_t *, const strata_call_t *, place_t); /* if it succeeded; or NULL */
} sync_t;

static bool misplaced(const strata_call_t *call, place_t other, const char *problem)
{
    fault_report(&(fault_t){.kind = "invalid-argument",
                            .severity = STRATA_ERROR,
                            .key = "epoch",
                            .place = place_of_call(call),
                            .other = other},
                 "%s: %s", call->function->name, problem);
    return false;
}

static int by_value(const void *left, const void *right)
{
    return (*(const int *)left > *(const int *)right) - (*(const int *)left < *(const int *)right);
}

static bool is_open(const group_epoch_t *epoch)
{
    return epoch->opened.function != NULL;
}

static int target_of(const strata_call_t *call)
{
    return HAS(call->function, TARGET) ? (int)ROLE(call, TARGET) : -1;
}

static bool no_fenced_access(const window_t *window, const strata_call_t *call)
{
    return window->fence_access.function == NULL ||
           misplaced(call, window->fence_access,
                     "an operation of the last fence's epoch still needs MPI_Win_fence");
}

static bool not_started(const window_t *window, const strata_call_t *call)
{
    return !is_open(&window->started) ||
           misplaced(call, window->started.opened, "MPI_Win_start still needs MPI_Win_complete");
}

static bool not_posted(const window_t *window, const strata_call_t *call)
{
    return !is_open(&window->posted) ||
           misplaced(call, window->posted.opened, "MPI_Win_post still needs MPI_Win_wait");
}

static bool not_locked(const window_t *window, const strata_call_t *call)
{
    return !epoch_is_passive(window) ||
           misplaced(call, window->locked, "the window has not been unlocked");
}

static bool no_access_epoch(window_t *window, const strata_call_t *call)
{
    return no_fenced_access(window, call) && not_started(window, call) && not_locked(window, call);
}

void epoch_check_closed(window_t *window, const strata_call_t *call)
{
    if (no_access_epoch(window, call))
        not_posted(window, call);
}

bool epoch_admits(window_t *window, const strata_call_t *call, int target)
{
    const group_epoch_t *started = &window->started;
    if (epoch_is_passive(window))
        return window->locked_all || epoch_lock_on(window, target) != UNLOCKED ||
               misplaced(call, window->locked, "the target is not among the ranks that are locked");
    if (!is_open(started) && !window->fenced)
        return misplaced(call, (place_t){0},
                         "no epoch is open; it needs a fence, a lock or MPI_Win_start before it");
    if (is_open(started) && started->ranks != NULL &&
        !bsearch(&target, started->ranks, (size_t)started->count, sizeof(int), by_value))
        return misplaced(call, started->opened, "the target is not in the group of MPI_Win_start");
    if (!is_open(started) && window->fence_access.function == NULL)
        window->fence_access = place_of_call(call);
    if (HAS(call->function, REQUEST))
        caution(call, "epoch", "the standard allows it only in an epoch that a lock has opened");
    return true;
}

/* Completes the operations for the call's target, and gives those that it completes there. */
static accesses_t complete(window_t *window, const strata_call_t *call)
{
    accesses_complete_locally(window, call, target_of(call));
    return accesses_take(window, target_of(call));
}

static bool before_fence(window_t *window, const strata_call_t *call)
{
    if (!not_started(window, call) || !not_posted(window, call) || !not_locked(window, call))
        return false;
    if ((ROLE(call, ASSERT) & MPI_MODE_NOPRECEDE) && window->fence_access.function != NULL)
        misplaced(call, window->fence_access,
                  "it asserts MPI_MODE_NOPRECEDE, but has an operation to complete");
    accesses_t done = complete(window, call);
    exchange_send_fenced(window, &done);
    accesses_free(&done);
    return true;
}

static void after_fence(window_t *window, const strata_call_t *call, place_t place)
{
    (void)place;
    window->fences++;
    window->fenced = !(ROLE(call, ASSERT) & MPI_MODE_NOSUCCEED);
    window->fence_access = (place_t){0};
    exchange_after_fence(window);
}

static bool before_post(window_t *window, const strata_call_t *call)
{
    return no_fenced_access(window, call) && not_posted(window, call);
}

static void after_start_or_post(window_t *window, const strata_call_t *call, place_t place)
{
    bool posts = call->function->traits & STRATA_TRAIT_EXPOSURE;
    group_epoch_t *epoch = posts ? &window->posted : &window->started;
    MPI_Group whole;
    free(epoch->ranks);
    *epoch = (group_epoch_t){.opened = place};
    window->fenced = false;
    if (quiet.Win_get_group(window->handle, &whole) != MPI_SUCCESS)
        return;
    epoch->ranks = group_translate(ARGUMENT(call, 0, MPI_Group), whole, &epoch->count);
    quiet.Group_free(&whole);
    if (epoch->ranks != NULL)
        qsort(epoch->ranks, (size_t)epoch->count, sizeof(int), by_value);
}

static bool before_complete(window_t *window, const strata_call_t *call)
{
    if (!is_open(&window->started))
        return misplaced(call, (place_t){0}, "there was no MPI_Win_start");
    accesses_t done = complete(window, call);
    exchange_send_started(window, &done);
    accesses_free(&done);
    window->started.opened = (place_t){0};
    return true;
}

static bool before_wait(window_t *window, const strata_call_t *call)
{
    return is_open(&window->posted) || misplaced(call, (place_t){0}, "there was no MPI_Win_post");
}

static void after_wait(window_t *window, const strata_call_t *call, place_t place)
{
    (void)place;
    const int *flag =
        HAS(call->function, FLAG) ? STRATA_ARGUMENT_AS(const int *, ROLE(call, FLAG)) : &(int){1};
    if (flag == NULL || !*flag || !is_open(&window->posted))
        return;
    window->posted.opened = (place_t){0};
    exchange_after_wait(window);
}

static bool before_lock(window_t *window, const strata_call_t *call)
{
    strata_argument_t type = ROLE(call, LOCK_TYPE);
    if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE)
        return refuse(call, "constant", "the lock is not MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE");
    if (window->locked_all || epoch_lock_on(window, target_of(call)) != UNLOCKED)
        return misplaced(call, window->locked, "this rank has locked the target already");
    return no_fenced_access(window, call) && not_started(window, call);
}

static void after_lock(window_t *window, const strata_call_t *call, place_t place)
{
    int target = target_of(call);
    window->fenced = false;
    window->locked = place;
    if (target < 0) {
        window->locked_all = true;
        return;
    }
    intptr_t lock = ROLE(call, LOCK_TYPE) == MPI_LOCK_SHARED ? LOCKED_SHARED : LOCKED_EXCLUSIVE;
    match_table_put(&window->locks, (uint64_t)target + 1, (void *)lock);
}

static bool before_flush(window_t *window, const strata_call_t *call)
{
    int target = target_of(call);
    if (target >= 0 ? !window->locked_all && epoch_lock_on(window, target) == UNLOCKED
                    : !epoch_is_passive(window) && !window->locked_nobody)
        return misplaced(call, (place_t){0},
                         target >= 0 ? "the target is not locked" : "the window is not locked");
    if (call->function->traits & STRATA_TRAIT_LOCAL) {
        accesses_complete_locally(window, call, target);
        return true;
    }
    accesses_t done = complete(window, call);
    exchange_keep_passive(window, &done);
    accesses_free(&done);
    return true;
}

static bool before_unlock(window_t *window, const strata_call_t *call)
{
    int target = target_of(call);
    if (epoch_is_passive(window) && window->locked_all != (target < 0))
        return misplaced(call, window->locked,
                         target < 0 ? "MPI_Win_lock needs MPI_Win_unlock"
                                    : "MPI_Win_lock_all needs MPI_Win_unlock_all");
    if (!before_flush(window, call))
        return false;
    window->locked_all = false;
    if (target >= 0)
        match_table_take(&window->locks, (uint64_t)target + 1);
    return true;
}

static bool before_sync(window_t *window, const strata_call_t *call)
{
    return epoch_is_passive(window) ||
           caution(call, "epoch", "the standard allows it only while the window is locked");
}

static bool opening_check(const window_t *window, const strata_call_t *call, const sync_t *sync)
{
    if (HAS(call->function, ASSERT) && (ROLE(call, ASSERT) & ~(strata_argument_t)sync->asserts))
        caution(call, "constant", "the assertion %d has bits that do not apply to this call",
                (int)ROLE(call, ASSERT));
    return !HAS(call->function, TARGET) ||
           rank_check(call, "target", ROLE(call, TARGET), window->comm->size);
}

static int synchronise(strata_call_t *call, const strata_link_t *next, const sync_t *sync)
{
    window_t *window = window_find(STRATA_ARGUMENT_AS(MPI_Win, ROLE(call, WINDOW)));
    bool for_nobody = HAS(call->function, TARGET) && ROLE(call, TARGET) == MPI_PROC_NULL;
    if (window != NULL && for_nobody && HAS(call->function, LOCK_TYPE))
        window->locked_nobody = true;
    if (window == NULL || for_nobody || !opening_check(window, call, sync))
        return strata_call_proceed(call, next);
    place_t place = sync->after != NULL ? place_of_call(call) : (place_t){0};
    exposure_check(window, call);
    pthread_mutex_lock(&window->lock);
    sync->before(window, call);
    pthread_mutex_unlock(&window->lock);
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && sync->after != NULL) {
        pthread_mutex_lock(&window->lock);
        sync->after(window, call, place);
        pthread_mutex_unlock(&window->lock);
    }
    return error;
}

#define SYNC(name, ...)                                                                            \
    static int on_##name(strata_call_t *call, const strata_link_t *next)                           \
    {                                                                                              \
        static const sync_t sync = {__VA_ARGS__};                                                  \
        return synchronise(call, next, &sync);                                                     \
    }

SYNC(fence, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED,
     before_fence, after_fence)
SYNC(start, MPI_MODE_NOCHECK, no_access_epoch, after_start_or_post)
SYNC(post, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT, before_post, after_start_or_post)
SYNC(complete, 0, before_complete, NULL)
SYNC(wait, 0, before_wait, after_wait)
SYNC(lock, MPI_MODE_NOCHECK, before_lock, after_lock)
SYNC(lock_all, MPI_MODE_NOCHECK, no_access_epoch, after_lock)
SYNC(unlock, 0, before_unlock, NULL)
SYNC(flush, 0, before_flush, NULL)
SYNC(sync, 0, before_sync, NULL)

strata_call_hook_t epoch_hook_for(const strata_signature_t *function)
{
    static const struct {
        const char *names;
        strata_call_hook_t hook;
    } hooks[] = {{"Win_fence", on_fence},        {"Win_start", on_start},
                 {"Win_post", on_post},          {"Win_complete", on_complete},
                 {"Win_wait Win_test", on_wait}, {"Win_lock", on_lock},
                 {"Win_lock_all", on_lock_all},  {"Win_unlock*", on_unlock},
                 {"Win_flush*", on_flush},       {"Win_sync", on_sync}};
    for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++)
        if (function_is_among(function, hooks[i].names))
            return hooks[i].hook;
    return NULL;
}
