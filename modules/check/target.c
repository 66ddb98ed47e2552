/* Checks the target of a one-sided call: its rank, its datatype against the origin's, its epoch and
 * its bounds. */
#include "window.h"

#include <inttypes.h>

enum {
    FIRST_PAGE = 4096,
    MOST_RUNS = 1 << 16,
};

/* A typed walk, one run at a time. */
typedef struct reader {
    strata_walk_t walk;
    const strata_basic_t *basic;
    MPI_Count end; /* of the run that has this type */
} reader_t;

static bool advance(reader_t *reader, MPI_Count offset)
{
    strata_run_t run;
    const strata_basic_t *only = reader->walk.type->basic;
    if (offset < reader->end)
        return true;
    if (offset >= reader->walk.end)
        return false;
    if (only != NULL && only->kind != STRATA_CLASS_PAIR) {
        reader->basic = only;
        reader->end = reader->walk.end;
        return true;
    }
    check.datatypes->next(&reader->walk, &run, 1);
    reader->basic = run.basic;
    reader->end = reader->walk.offset;
    return true;
}

static fault_t fault_at(const strata_call_t *call, const char *kind, const char *key)
{
    return (fault_t){
        .kind = kind, .severity = STRATA_ERROR, .key = key, .place = place_of_call(call)};
}

static bool are_alike(const strata_basic_t *a, const strata_basic_t *b)
{
    return a->kind == b->kind && a->size == b->size;
}

static void compare_types(const strata_call_t *call, reader_t own, reader_t target,
                          const char *what)
{
    MPI_Count offset = 0;
    for (int runs = 0; runs < MOST_RUNS && advance(&own, offset) && advance(&target, offset);
         runs++) {
        if (own.basic->handle == MPI_PACKED || target.basic->handle == MPI_PACKED)
            return;
        if (own.basic != target.basic) {
            fault_t fault = fault_at(call, "type-mismatch", "target-signature");
            if (are_alike(own.basic, target.basic) || own.basic->kind == STRATA_CLASS_BYTE ||
                target.basic->kind == STRATA_CLASS_BYTE)
                fault.severity = STRATA_WARNING;
            fault_report(&fault, "%s: at byte %jd the %s has %s, but the target has %s",
                         call->function->name, (intmax_t)offset, what, own.basic->name,
                         target.basic->name);
            return;
        }
        offset = own.end < target.end ? own.end : target.end;
    }
}

/* The data must match and fit as if it were sent, from the origin or to it. */
static void signature_check(const strata_call_t *call, const strata_buffer_t *buffer, bool sends,
                            const strata_type_t *type, MPI_Count count)
{
    const strata_type_t *own = buffer->used ? check.datatypes->find(buffer->type) : NULL;
    if (own == NULL || (own == type && buffer->count == count))
        return;
    const char *what = sends || call->function->kind == STRATA_KIND_GET ? "origin" : "result";
    reader_t here = {.walk = strata_walk(own, NULL, buffer->count, true)};
    reader_t there = {.walk = strata_walk(type, NULL, count, true)};
    if (own != type)
        compare_types(call, here, there, what);
    MPI_Count data = sends ? here.walk.end : there.walk.end;
    MPI_Count room = sends ? there.walk.end : here.walk.end;
    if (data <= room)
        return;
    fault_t fault = fault_at(call, "type-mismatch", "target-length");
    fault_report(&fault, "%s: the %s's %jd bytes do not fit the %s's %jd", call->function->name,
                 sends ? what : "target", (intmax_t)data, sends ? "target" : what, (intmax_t)room);
}

static bool element_check(const strata_call_t *call, const strata_type_t *type)
{
    if (!type->predefined)
        return refuse(call, "operator", "it takes only a predefined datatype");
    if (call->function->kind != STRATA_KIND_COMPARE_AND_SWAP || type->basic == NULL)
        return true;
    strata_class_t kind = type->basic->kind;
    if (kind == STRATA_CLASS_FLOATING || kind == STRATA_CLASS_COMPLEX || kind == STRATA_CLASS_PAIR)
        return refuse(call, "operator", "it is not defined for %s", type->basic->name);
    return memory_check(call, STRATA_ARGUMENT_AS(void *, ROLE(call, COMPARE)),
                        (uintptr_t)ROLE(call, COMPARE), "compare buffer");
}

static const strata_type_t *target_type_check(const strata_call_t *call,
                                              const strata_description_t *description)
{
    MPI_Count count = description->target_count;
    if (count < 0) {
        refuse(call, "count", "the target count is %jd", (intmax_t)count);
        return NULL;
    }
    const strata_type_t *type =
        type_check(call, description->target_type, count == 0, "target datatype");
    if (type == NULL || (!HAS(call->function, TARGET_COUNT) && !element_check(call, type)) ||
        (HAS(call->function, OP) && !operator_check(call, description->op, type)))
        return NULL;
    signature_check(call, &description->send, true, type, count);
    signature_check(call, &description->receive, false, type, count);
    return type;
}

static bool is_attached(const window_t *window, int target, region_t *region)
{
    if (region->low < FIRST_PAGE)
        return false;
    if (target != window->comm->rank || !region_flatten(region))
        return true;
    for (size_t i = 0; i < region->span_count; i++)
        if (!exposure_covers(window, region->spans[i].low, region->spans[i].high, false))
            return false;
    return true;
}

/* Places the target buffer in `region`, unless that is not known. */
static bool bounds_check(const strata_call_t *call, const window_t *window,
                         const strata_description_t *description, const strata_type_t *type,
                         region_t *region)
{
    int target = description->target, rank = strata_comm_world_rank(window->comm, target);
    if (!window->dynamic && !window->extents_known && target != window->comm->rank)
        return true;
    extent_t extent = window->extents != NULL ? window->extents[target] : window->own;
    int64_t start = description->offset;
    bool overflows = !window->dynamic && __builtin_mul_overflow(start, extent.unit, &start);
    region_add(region, type, (uintptr_t)start, description->target_count);
    if (region_is_empty(region) || (window->dynamic ? is_attached(window, target, region)
                                                    : !overflows && region->low < region->high &&
                                                          region->high <= (uintptr_t)extent.size))
        return true;
    fault_t fault = fault_at(call, "buffer-overrun", "window-bounds");
    fault.other = window->made;
    if (window->dynamic)
        fault_report(&fault,
                     "%s reaches address %#jx, which rank %d has not attached to the window",
                     call->function->name, (uintmax_t)region->low, rank);
    else
        fault_report(&fault,
                     "%s reaches bytes %jd to %jd of rank %d's window, which has %" PRId64
                     " (displacement %jd, in units of %" PRId64 ")",
                     call->function->name, (intmax_t)region->low, (intmax_t)(region->high - 1),
                     rank, extent.size, (intmax_t)description->offset, extent.unit);
    return false;
}

bool target_check(const strata_call_t *call, const strata_description_t *description,
                  region_t *read, region_t *written)
{
    const strata_comm_t *comm = description->communicator;
    int target = description->target;
    if (target != MPI_PROC_NULL && comm != NULL && !rank_check(call, "target", target, comm->size))
        return false;
    const strata_type_t *type = target_type_check(call, description);
    window_t *window = window_find(description->window);
    if (window == NULL || comm == NULL || target == MPI_PROC_NULL)
        return type != NULL;

    region_t region = {0};
    bool writes = call->function->kind != STRATA_KIND_GET;
    pthread_mutex_lock(&window->lock);
    bool sound = epoch_admits(window, call, target) && type != NULL &&
                 bounds_check(call, window, description, type, &region) &&
                 (!writes || !region_meets_itself(&region) ||
                  refuse(call, "overlapping-type", "the target datatype names some bytes twice"));
    if (sound) {
        accesses_note(window, call, description, &region);
        accesses_note_origin(window, call, description, read, false);
        accesses_note_origin(window, call, description, written, true);
    }
    pthread_mutex_unlock(&window->lock);
    region_free(&region);
    return sound;
}
