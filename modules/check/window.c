/* Keeps a record of each window from its creation until it is freed. */
#include "window.h"

#include "modules/handle_table.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static handle_table_t table;
static window_t *oldest, *spare;

window_t *window_find(MPI_Win handle)
{
    return handle_table_get(&table, HANDLE_KEY(handle));
}

static window_t *take_record(void)
{
    pthread_mutex_lock(&lock);
    window_t *window = spare;
    if (window != NULL)
        spare = window->next;
    pthread_mutex_unlock(&lock);
    if (window == NULL && (window = malloc(sizeof(*window))) != NULL)
        pthread_mutex_init(&window->lock, NULL);
    if (window != NULL)
        memset(&window->next, 0, sizeof(*window) - offsetof(window_t, next));
    return window;
}

static window_t **link_to(const window_t *window)
{
    window_t **link = &oldest;
    while (*link != window)
        link = &(*link)->next;
    return link;
}

static int on_create(strata_call_t *call, const strata_link_t *next)
{
    const char *letters = call->function->parameters;
    place_t place = place_of_call(call);
    int error = strata_call_proceed(call, next);
    const MPI_Win *handle = ARGUMENT(call, strlen(letters) - 1, const MPI_Win *);
    if (error != MPI_SUCCESS || handle == NULL)
        return error;
    const strata_comm_t *comm = check.comms->find(STRATA_ARGUMENT_AS(MPI_Comm, ROLE(call, COMM)));
    window_t *window = comm != NULL ? take_record() : NULL;
    if (window == NULL)
        return error;
    check.comms->hold(window->comm = comm);
    window->handle = *handle;
    window->made = place;
    window->dynamic = letters[0] == STRATA_PARAMETER_INFO;
    int size = letters[0] == 'X';
    if (!window->dynamic)
        window->own = (extent_t){call->arguments[size], call->arguments[size + 1]};
    if (size == 1 && window->own.size > 0)
        exposure_begin(window, (uintptr_t)call->arguments[0]);
    else if (window->own.size > 0)
        window->base = (uintptr_t)*ARGUMENT(call, 4, void *const *);
    exchange_open(window);

    pthread_mutex_lock(&lock);
    *link_to(NULL) = window;
    handle_table_put(&table, HANDLE_KEY(*handle), window);
    pthread_mutex_unlock(&lock);
    return error;
}

static void destroy(window_t *window)
{
    exchange_close(window);
    exposure_end(window);
    pthread_mutex_lock(&window->lock);
    accesses_drop(window);
    pthread_mutex_unlock(&window->lock);
    free(window->extents);
    match_table_clear(&window->locks);
    free(window->started.ranks);
    free(window->posted.ranks);
    check.comms->release(window->comm);

    pthread_mutex_lock(&lock);
    /* Another thread may have been given the handle by now. */
    if (window_find(window->handle) == window)
        handle_table_put(&table, HANDLE_KEY(window->handle), NULL);
    *link_to(window) = window->next;
    window->next = spare;
    spare = window;
    pthread_mutex_unlock(&lock);
}

static int on_free(strata_call_t *call, const strata_link_t *next)
{
    const MPI_Win *handle = ARGUMENT(call, 0, const MPI_Win *);
    window_t *window = handle != NULL ? window_find(*handle) : NULL;
    if (window == NULL)
        return strata_call_proceed(call, next);
    exposure_check(window, call);
    pthread_mutex_lock(&window->lock);
    epoch_check_closed(window, call);
    pthread_mutex_unlock(&window->lock);
    /* A callback of the window's may free its memory. */
    exposure_unwatch(window);
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS)
        destroy(window);
    return error;
}

/* The order of creation is one that all ranks can follow without waiting in a circle. */
void windows_settle(void)
{
    for (window_t *window = oldest; window != NULL; window = window->next) {
        exposure_unwatch(window);
        exchange_close(window);
    }
}

strata_call_hook_t window_hook_for(const strata_signature_t *function)
{
    if (function_is_among(function,
                          "Win_create Win_create_dynamic Win_allocate Win_allocate_shared"))
        return on_create;
    return function_is_among(function, "Win_free") ? on_free : exposure_hook_for(function);
}
