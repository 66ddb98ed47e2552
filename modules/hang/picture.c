/* Encodes threads, operations and contexts as the rows that docs/hang.md describes. */
#include "picture.h"

#include <string.h>
#include <sys/mman.h>

enum {
    CAPACITY = 16 << 20, /* of address space */
    NO_POLLS_MS = 1 << 30,
};

static picture_t pictures[2];
static const picture_t *_Atomic latest;
static picture_t *canvas;
static uint64_t idle_for_ms;

static void put(uint64_t value)
{
    for (; canvas->size < CAPACITY; value >>= 7) {
        canvas->bytes[canvas->size++] = (unsigned char)(value >= 0x80 ? value | 0x80 : value);
        if (value < 0x80)
            return;
    }
}

static void put_text(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    put(length);
    for (size_t i = 0; i < length && canvas->size < CAPACITY; i++)
        canvas->bytes[canvas->size++] = (unsigned char)text[i];
}

static void put_site(const strata_site_t *site)
{
    put(site != NULL ? site->location.object : 0);
    put(site != NULL ? site->location.offset : 0);
}

static void put_call(const strata_signature_t *function, const strata_site_t *site)
{
    put_text(function != NULL ? function->name : "", UINT8_MAX);
    put_site(site);
}

static void put_biased(int value)
{
    put((uint64_t)((int64_t)value + WAITS_BIAS));
}

static int world_rank(const context_t *context, int peer)
{
    const strata_comm_t *comm = context != NULL ? context->comm : NULL;
    if (comm == NULL || peer == MPI_PROC_NULL)
        return WAITS_NONE;
    if (peer == MPI_ANY_SOURCE)
        return WAITS_ANY;
    int rank = peer >= 0 && peer < comm->peers->size ? strata_comm_world_rank(comm, peer) : -1;
    return rank >= 0 ? rank : WAITS_NONE;
}

/* `pending` is NULL for a blocking call. */
static void put_need(waits_need_t need, const aim_t *aim, int peer, int tag,
                     const pending_t *pending)
{
    if (aim->context != NULL)
        aim->context->wanted = true;
    put(WAITS_ROW_NEED);
    put(need);
    put_call(aim->function, aim->site);
    put(aim->context != NULL ? aim->context->identity : 0);
    put_biased(world_rank(aim->context, peer));
    put_biased(tag >= 0 ? tag : tag == MPI_ANY_TAG ? WAITS_ANY : WAITS_NONE);
    put(need >= WAITS_COLLECTIVE ? aim->number : pending != NULL ? pending->order : 0);
    put(pending != NULL ? pending->bytes + 1 : 0);
}

static void put_message_needs(const aim_t *aim, const pending_t *pending)
{
    const strata_signature_t *function = aim->function;
    waits_need_t send =
        function->traits & STRATA_TRAIT_SYNCHRONOUS ? WAITS_SYNCHRONOUS_SEND : WAITS_SEND;
    bool sends = function->kind == STRATA_KIND_SEND || function->kind == STRATA_KIND_SENDRECV;
    if (sends && aim->destination != MPI_PROC_NULL && !(function->traits & STRATA_TRAIT_BUFFERED))
        put_need(send, aim, aim->destination, aim->send_tag, pending);
    if (function->kind != STRATA_KIND_SEND && aim->source != MPI_PROC_NULL)
        put_need(function->kind == STRATA_KIND_PROBE ? WAITS_PROBE : WAITS_RECEIVE, aim,
                 aim->source, aim->receive_tag, pending);
}

static void put_needs(const aim_t *aim, const pending_t *pending)
{
    const strata_signature_t *function = aim->function;
    if (function == NULL)
        return;
    bool message = function->kind >= STRATA_KIND_SEND && function->kind <= STRATA_KIND_PROBE;
    bool loose = (function->traits & STRATA_TRAIT_NEIGHBOR) ||
                 (aim->context != NULL && aim->context->type == CONTEXT_FILE);
    if (message && function->places[STRATA_ROLE_PARTITIONS] == 0)
        put_message_needs(aim, pending);
    else if (aim->number != 0)
        put_need(loose ? WAITS_LOOSE_COLLECTIVE : WAITS_COLLECTIVE, aim, MPI_PROC_NULL, 0, pending);
    else
        put_need(WAITS_UNKNOWN, aim, aim->source != MPI_PROC_NULL ? aim->source : aim->destination,
                 0, pending);
}

/* One that last polled early in its idle time has gone on to something else. */
static bool is_polling(const thread_t *thread)
{
    return thread->polls > 0 && thread->unpolled_ms <= idle_for_ms / 2;
}

uint64_t picture_time_polls(uint64_t elapsed_ms, uint64_t idle_ms)
{
    uint64_t pollers = 0;
    idle_for_ms = idle_ms;
    for (thread_t *thread = threads_first(); thread != NULL; thread = thread->next) {
        uint64_t polls = __atomic_load_n(&thread->polls, __ATOMIC_RELAXED);
        thread->unpolled_ms = polls != thread->polls_seen ? 0 : thread->unpolled_ms + elapsed_ms;
        /* Those before the last completion do not count. */
        if (idle_ms == 0)
            thread->unpolled_ms = NO_POLLS_MS;
        thread->polls_seen = polls;
        pollers = 3 * pollers + is_polling(thread);
    }
    return pollers;
}

/* The thread that waits or polls for an operation, or NULL. */
static const thread_t *asker_of(const pending_t *pending)
{
    const thread_t *waiter = pending->waiter, *poller = pending->poller;
    if (waiter != NULL && waiter->inside && waiter->changes == pending->waited_at)
        return waiter;
    if (poller != NULL && !poller->inside && is_polling(poller) &&
        poller->moves == pending->polled_at)
        return poller;
    return NULL;
}

static void put_operation(const strata_operation_t *operation, void *thread)
{
    const pending_t *pending = strata_operation_storage(operation, hang.operation_key);
    aim_t aim = pending->aim;
    if (asker_of(pending) != thread || aim.function == NULL)
        return;
    if (__atomic_load_n(&operation->cancelling, __ATOMIC_RELAXED) && thread != NULL)
        put_need(WAITS_UNKNOWN, &aim, MPI_PROC_NULL, 0, pending);
    else
        put_needs(&aim, pending);
}

static context_t *context_with_handle(MPI_Comm handle)
{
    context_t *context = contexts_first();
    while (context != NULL && (context->comm == NULL || context->freed ||
                               context->type != CONTEXT_COMM || context->comm->handle != handle))
        context = context->next;
    return context;
}

static waits_stance_t stance_in(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_INIT && !hang.started)
        return WAITS_STARTING;
    if (function->kind == STRATA_KIND_FINALIZE && hang.users == 1)
        return WAITS_FINALIZING;
    return function->traits & STRATA_TRAIT_ANY ? WAITS_FOR_ANY : WAITS_FOR_ALL;
}

static void put_stance(const thread_t *thread, waits_stance_t stance, const aim_t *aim)
{
    put(WAITS_ROW_THREAD);
    put(thread != NULL ? (uint64_t)thread->id : 0);
    put(stance);
    put_call(aim->function, aim->site);
}

static void put_blocked(thread_t *thread, aim_t aim)
{
    waits_stance_t stance = stance_in(aim.function);
    put_stance(thread, stance, &aim);
    if (aim.function->kind == STRATA_KIND_SEND)
        aim.context = context_with_handle(thread->comm);
    if (aim.function->kind == STRATA_KIND_WAIT) {
        hang.operations->each_pending(put_operation, thread);
        aim.context = NULL;
        if (thread->blind)
            put_need(WAITS_UNKNOWN, &aim, MPI_PROC_NULL, 0, NULL);
    } else if (stance == WAITS_FOR_ALL) {
        put_needs(&aim, NULL);
    }
    canvas->waits = true;
    canvas->lengthy |=
        stance == WAITS_FINALIZING || strstr(aim.function->name, "Comm_spawn") != NULL;
}

static void put_thread(thread_t *thread)
{
    bool inside = __atomic_load_n(&thread->inside, __ATOMIC_ACQUIRE);
    aim_t aim = thread->call;
    if (inside && aim.function != NULL) {
        put_blocked(thread, aim);
    } else if (is_polling(thread)) {
        put_stance(thread, WAITS_POLLING, &thread->poll);
        hang.operations->each_pending(put_operation, thread);
        for (size_t i = 0; i < THREAD_PROBES; i++) {
            aim = thread->probes[i].aim;
            if (thread->probes[i].moves == thread->moves)
                put_needs(&aim, NULL);
        }
    } else {
        put_stance(thread, WAITS_OUTSIDE, &aim);
    }
}

/* As runs with one step, ended by an empty one. Members of other worlds are left out. */
static void put_members(const strata_members_t *members)
{
    for (int i = 0, length; members != NULL && i < members->size; i += length) {
        int first = strata_members_world_rank(members, i), step = 1;
        length = 1;
        if (first < 0)
            continue;
        if (i + 1 < members->size && strata_members_world_rank(members, i + 1) > first)
            step = strata_members_world_rank(members, i + 1) - first;
        while (i + length < members->size &&
               strata_members_world_rank(members, i + length) == first + (int64_t)length * step)
            length++;
        put((uint64_t)length);
        put((uint64_t)first);
        put((uint64_t)step);
    }
    put(0);
}

static void put_channels(const context_t *context)
{
    const handle_slots_t *slots = context->channels.slots;
    for (size_t i = 0; slots != NULL && i <= slots->mask; i++) {
        uint64_t key = slots->items[i].key;
        const channel_t *channel = key != 0 ? slots->items[i].value : NULL;
        if (channel == NULL || channel->count == 0 || channel->world_peer < 0)
            continue;
        put(WAITS_ROW_CHANNEL);
        put(channel->outgoing);
        put((uint64_t)channel->world_peer);
        put(((key - 1) >> 1) % WAITS_TAG_CLASSES);
        put(channel->count);
        put(channel->tags);
        put(channel->squares);
        put((uint64_t)channel->tag);
        put_call(channel->function, channel->site);
    }
}

static void put_context(context_t *context)
{
    uint64_t count = context->collectives, known = count < WAITS_HISTORY ? count : WAITS_HISTORY;
    const strata_comm_t *comm = context->wanted ? context->comm : NULL;
    put(WAITS_ROW_CONTEXT);
    put(context->identity);
    put(context->flags);
    put(context->type);
    put_text(context->name, sizeof(context->name));
    put_site(context->made_at);
    put_members(comm != NULL ? comm->peers : NULL);
    put_members(comm != NULL && comm->inter ? comm->local : NULL);
    put(count);
    put(known);
    for (uint64_t i = 0; i < known; i++) {
        entered_t entered = context->history[(count - i) % WAITS_HISTORY];
        put_call(entered.function, entered.site);
        put_biased(entered.root >= 0 ? entered.root : WAITS_NONE);
    }
    put_channels(context);
    context->wanted = false;
}

static void put_all(void)
{
    for (thread_t *thread = threads_first(); thread != NULL; thread = thread->next)
        if (thread->id != 0)
            put_thread(thread);
    put_stance(NULL, WAITS_PENDING, &(aim_t){0});
    hang.operations->each_pending(put_operation, NULL);
    for (context_t *context = contexts_first(); context != NULL; context = context->next)
        put_context(context);
    put(WAITS_ROW_END);
}

bool picture_draw(bool anyway)
{
    canvas = &pictures[latest == &pictures[0]];
    if (canvas->bytes == NULL) {
        void *room = mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        canvas->bytes = room != MAP_FAILED ? room : NULL;
    }
    if (canvas->bytes == NULL || !contexts_hold())
        return false;
    __atomic_add_fetch(&canvas->edition, 1, __ATOMIC_SEQ_CST);
    canvas->size = 0;
    canvas->waits = canvas->lengthy = false;
    canvas->activity = threads_activity();
    put_all();
    __atomic_add_fetch(&canvas->edition, 1, __ATOMIC_SEQ_CST);
    contexts_let_go();
    if (!anyway && canvas->activity.state != threads_activity().state)
        return false;
    latest = canvas;
    return true;
}

const picture_t *picture_latest(void)
{
    return latest;
}
