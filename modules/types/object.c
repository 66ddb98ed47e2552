/* Asks each kind of memory in turn for the object at an address. */
#include "object.h"

#include "globals.h"
#include "heap.h"
#include "pools.h"
#include "sites.h"
#include "stack.h"
#include "thread.h"

void object_set_type(object_t *object, const layout_t *layout, size_t offset)
{
    strata_object_t *public = &object->public;
    bool is_array = layout != NULL && layout->public.form == STRATA_FORM_ARRAY;
    object->work_array = is_array && layout->fortran;
    if (is_array)
        layout = layout_of(layout->public.element);
    if (layout == NULL || layout->public.size == 0 || offset > public->size) {
        public->layout = NULL;
        public->offset = public->count = 0;
        return;
    }
    public->layout = &layout->public;
    public->offset = offset;
    public->count = (public->size - offset) / layout->public.size;
    if (layout->flexible && !is_array && public->count > 1)
    public->count = 1;
}

static bool recall_block(thread_t *thread, uintptr_t address, block_t *block)
{
    for (const block_t *hint = thread->blocks; hint < thread->blocks + THREAD_BLOCKS; hint++)
        if (address - hint->start < hint->size && shadow_at(hint->start, block) &&
            address - block->start < block->size)
            return true;
    if (!heap_find(address, block))
        return false;
    if (block->start != address)
        thread->blocks[thread->next_block++ % THREAD_BLOCKS] = *block;
    return true;
}

/* Spares the search of the heap. An allocator may have its arena in a variable, though. */
static bool seems_static(const thread_t *thread, uintptr_t address)
{
    for (const area_t *area = thread->areas; area < thread->areas + THREAD_AREAS; area++)
        if (address >= area->low && address < area->high)
            return area->binary != NULL && heap_is_glibc();
    return false;
}

static bool find_block(thread_t *thread, uintptr_t address, bool proving, object_t *object)
{
    block_t block;
    if ((!proving && seems_static(thread, address)) || !recall_block(thread, address, &block))
        return false;
    heap_trust_t trust = proving ? heap_confirm(address, &block) : HEAP_CERTAIN;
    if (trust == HEAP_STALE)
        return false;
    *object = (object_t){{STRATA_REGION_HEAP, block.start, .size = block.size}, .site = block.site};
    sites_type(object, proving);
    object->public.exact_size = trust == HEAP_CERTAIN;
    object->public.exact_type &= trust == HEAP_CERTAIN;
    return true;
}

static size_t search(uintptr_t address, bool proving, object_t *objects)
{
    thread_t *thread = thread_get();
    if (thread == NULL)
        return 0;
    if (pools_find(address, objects))
        return 1;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    bool on_stack = thread_stack_holds(thread, here) && thread_stack_holds(thread, address);
    if (!on_stack) {
        if (!find_block(thread, address, proving, objects) &&
            !globals_find(thread, address, objects)) {
            if (!thread_borrows(thread, address))
                return 0;
        } else if (!object_holds(objects, here)) {
            return 1; /* else it is the stack of a coroutine, and we are running on it */
        }
    }
    size_t count =
        proving ? stack_prove(thread, address, objects) : stack_find(thread, address, objects);
    /* A thread's own variables lie at the top of its stack. */
    if (count == 0 && on_stack && !thread->is_first)
        return globals_find(thread, address, objects);
    return count;
}

bool object_find(uintptr_t address, object_t *object)
{
    return search(address, false, object) > 0;
}

size_t object_prove(uintptr_t address, object_t objects[OBJECT_RIVALS])
{
    return search(address, true, objects);
}
