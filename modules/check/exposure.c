/* Watches the memory behind windows: what is attached, and what is given up too early. */
#include "window.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strata/hook.h>

enum {
    WATCHED = 32,
    MOST_ATTACHMENTS = 4096,
    CALL_DEPTH = 64 << 10, /* the most stack that lies between the program's call and this check */
};

static _Atomic(window_t *) watched[WATCHED];
static _Atomic int watched_count;
static strata_function_t real_free;

/* Nothing is lost unless the window is used again, so this is only unsafe. */
static void report_gone(const window_t *window, place_t other, const char *how)
{
    fault_report(&(fault_t){.kind = "invalid-argument",
                            .key = "window-memory",
                            .place = window->made,
                            .other = other},
                 "the memory of the window from %s %s before MPI_Win_free",
                 window->made.function->name, how);
}

static STRATA_COLD void check_freed(uintptr_t address)
{
    for (size_t i = 0; address != 0 && i < WATCHED; i++) {
        window_t *window = watched[i];
        if (window != NULL && window->base == address) {
            exposure_unwatch(window);
            report_gone(window, (place_t){0}, "is freed");
        }
    }
}

static void on_free(void *address)
{
    if (strata_unlikely(atomic_load_explicit(&watched_count, memory_order_relaxed) > 0))
        check_freed((uintptr_t)address);
    ((void (*)(void *))real_free)(address);
}

static int on_free_mem(strata_call_t *call, const strata_link_t *next)
{
    check_freed((uintptr_t)call->arguments[0]);
    return strata_call_proceed(call, next);
}

void exposure_open(void)
{
    strata_hook("free",
                STRATA_HOOK_IN(STRATA_OWNER_APPLICATION) | STRATA_HOOK_IN(STRATA_OWNER_RUNTIME),
                (strata_function_t)on_free, &real_free);
}

static void note_stack(window_t *window)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (window->base < (uintptr_t)__builtin_frame_address(0) ||
        pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0 &&
        window->base - (uintptr_t)low < size) {
        window->stack_low = (uintptr_t)low;
        window->stack_high = (uintptr_t)low + size;
    }
    pthread_attr_destroy(&attributes);
}

void exposure_begin(window_t *window, uintptr_t base)
{
    window->base = base;
    note_stack(window);
    for (size_t i = 0; window->stack_low == 0 && i < WATCHED; i++) {
        if (atomic_compare_exchange_strong(&watched[i], &(window_t *){NULL}, window)) {
            watched_count++;
            return;
        }
    }
}

void exposure_unwatch(window_t *window)
{
    for (size_t i = 0; i < WATCHED; i++)
        if (watched[i] == window &&
            atomic_compare_exchange_strong(&watched[i], &(window_t *){window}, NULL))
            watched_count--;
}

/* The program's frames all lie above the lowest copy of the call's return address. */
__attribute__((no_sanitize_address)) void exposure_check(window_t *window,
                                                         const strata_call_t *call)
{
    const void *const *word = __builtin_frame_address(0);
    uintptr_t end = (uintptr_t)word + CALL_DEPTH;
    if ((uintptr_t)word < window->stack_low || (uintptr_t)word >= window->stack_high)
        return;
    while ((uintptr_t)word < end && (uintptr_t)word < window->stack_high &&
           *word != strata_caller.address)
        word++;
    if ((uintptr_t)word < end && (uintptr_t)word < window->stack_high &&
        window->base < (uintptr_t)word)
        report_gone(window, place_of_call(call), "is a local variable whose function has returned");
}

void exposure_end(window_t *window)
{
    exposure_unwatch(window);
    free(window->attachments);
}

bool exposure_covers(const window_t *window, uintptr_t low, uintptr_t high, bool ever)
{
    for (bool moved = true; moved && low < high;) {
        moved = false;
        for (size_t i = 0; i < window->attachment_count; i++) {
            const attachment_t *each = &window->attachments[i];
            if ((ever || !each->detached) && each->low <= low && low < each->high) {
                low = each->high;
                moved = true;
            }
        }
    }
    return low >= high || window->attachments_lost;
}

/* Those that are detached stay, for accesses that are judged later. */
static void attach(window_t *window, attachment_t fresh)
{
    size_t count = window->attachment_count;
    for (attachment_t *each = window->attachments; count > 0; each++, count--) {
        if (each->detached && each->low == fresh.low && each->high == fresh.high) {
            *each = fresh;
            return;
        }
    }
    count = window->attachment_count + 1;
    attachment_t *larger =
        count <= MOST_ATTACHMENTS ? realloc(window->attachments, count * sizeof(*larger)) : NULL;
    window->attachments_lost |= larger == NULL;
    if (larger == NULL)
        return;
    window->attachments = larger;
    larger[window->attachment_count++] = fresh;
}

static void check_attach(const window_t *window, const strata_call_t *call, attachment_t fresh)
{
    if (!window->dynamic)
        refuse(call, "attach", "the window is not from MPI_Win_create_dynamic");
    if (fresh.high <= fresh.low ||
        !memory_check(call, (const void *)fresh.low, fresh.low, "memory"))
        return;
    for (size_t i = 0; !window->attachments_lost && i < window->attachment_count; i++) {
        const attachment_t *each = &window->attachments[i];
        if (!each->detached && each->low < fresh.high && fresh.low < each->high)
            refuse(call, "attach", "the memory overlaps some that is attached already");
    }
}

static int on_attach(strata_call_t *call, const strata_link_t *next)
{
    window_t *window = window_find(ARGUMENT(call, 0, MPI_Win));
    uintptr_t low = (uintptr_t)call->arguments[1];
    attachment_t fresh = {low, low + (uintptr_t)call->arguments[2], false};
    if (window == NULL)
        return strata_call_proceed(call, next);
    pthread_mutex_lock(&window->lock);
    check_attach(window, call, fresh);
    pthread_mutex_unlock(&window->lock);
    int error = strata_call_proceed(call, next);
    pthread_mutex_lock(&window->lock);
    if (error == MPI_SUCCESS)
        attach(window, fresh);
    pthread_mutex_unlock(&window->lock);
    return error;
}

static int on_detach(strata_call_t *call, const strata_link_t *next)
{
    window_t *window = window_find(ARGUMENT(call, 0, MPI_Win));
    if (window == NULL)
        return strata_call_proceed(call, next);
    pthread_mutex_lock(&window->lock);
    size_t i = 0;
    while (i < window->attachment_count &&
           (window->attachments[i].detached ||
            window->attachments[i].low != (uintptr_t)call->arguments[1]))
        i++;
    if (i < window->attachment_count)
        window->attachments[i].detached = true;
    else if (!window->attachments_lost)
        refuse(call, "attach", "no memory is attached at this address");
    pthread_mutex_unlock(&window->lock);
    return strata_call_proceed(call, next);
}

strata_call_hook_t exposure_hook_for(const strata_signature_t *function)
{
    if (function_is_among(function, "Win_attach"))
        return on_attach;
    if (function_is_among(function, "Win_detach"))
        return on_detach;
    return function_is_among(function, "Free_mem") ? on_free_mem : NULL;
}
