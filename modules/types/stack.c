/* Unwinding takes microseconds, so each thread remembers its answers. An answer holds while the
 * stack is as deep as it was, and has the same return addresses in the same places up to the frame
 * of the variable. Checking that takes one load for each frame. */
#include "stack.h"

#include "locals.h"
#include "table.h"

#include <stdlib.h>
#include <strata/chain.h>
#include <strata/hash.h>

enum {
    SETS = 32,
    WAYS = 4,
    LINKS = 40,
    REGION_FRAMES = 32, /* from here to the function of an OpenMP region */

    /* Arrays whose lengths differ by a few bytes may leave the stack the same. */
    DYNAMIC_ALWAYS = 1024,
    DYNAMIC_PERIOD = 32,
};

typedef struct answer {
    uintptr_t bottom; /* the frame address of stack_find */
    object_t object;  /* with no region, it is a stretch that has no known variable */
    bool dynamic;
    uint32_t link_count;
    uint64_t checksum;
    uint32_t links[LINKS]; /* the places of return addresses, in words from `bottom` */
} answer_t;

typedef struct stack_cache {
    answer_t sets[SETS][WAYS];
    uint8_t next[SETS];
    uint64_t dynamic_uses;
} cache_t;

typedef struct climb {
    uintptr_t address;
    frame_t callee, owner;
    bool found;
    answer_t *answer; /* NULL if it cannot be remembered */
    frame_t *frames;  /* all of them, in the search for a region */
    size_t frame_count;
} climb_t;

__attribute__((no_sanitize_address)) static uintptr_t word_at(uintptr_t address)
{
    return *(const uintptr_t *)address;
}

__attribute__((no_sanitize_address)) static uint64_t sum_links(const answer_t *answer)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < answer->link_count; i++)
        sum = sum * 0x100000001b3U + ((const uintptr_t *)answer->bottom)[answer->links[i]];
    return sum;
}

/* Where x86-64, AArch64 and PowerPC keep the return address into a frame. */
static void add_link(climb_t *climb, const frame_t *frame, const frame_t *callee)
{
    answer_t *answer = climb->answer;
    const uintptr_t word = sizeof(uintptr_t);
    const uintptr_t places[] = {frame->low - word, callee->low + word, frame->low + 2 * word};
    if (answer == NULL || frame->low <= answer->bottom)
        return;
    for (size_t i = 0; i < sizeof(places) / word && answer->link_count < LINKS; i++) {
        uintptr_t distance = (places[i] - answer->bottom) / word;
        if (distance <= UINT32_MAX && word_at(places[i]) == frame->resume) {
            answer->links[answer->link_count++] = (uint32_t)distance;
            return;
        }
    }
    climb->answer = NULL;
}

/* Goes one frame past the owner, whose return address shows that the owner is as large as ever. */
static bool climb_frame(const frame_t *frame, void *context)
{
    climb_t *climb = context;
    add_link(climb, frame, &climb->owner);
    if (climb->found || climb->address < frame->low)
        return false;
    climb->callee = climb->owner;
    climb->owner = *frame;
    climb->found = climb->address < frame->high;
    return true;
}

static bool keep_frame(const frame_t *frame, void *context)
{
    climb_t *climb = context;
    add_link(climb, frame, &climb->owner);
    climb->frames[climb->frame_count++] = climb->owner = *frame;
    return climb->frame_count < REGION_FRAMES;
}

/* The owner's frames are out of reach, but the region's function describes what it shares. */
static void search_region(const thread_t *thread, climb_t *climb, locals_t *locals)
{
    if ((climb->frames = malloc(REGION_FRAMES * sizeof(frame_t))) == NULL)
        return;
    frames_visit(keep_frame, climb);
    locals->blind = true;
    for (size_t i = 0; i < climb->frame_count && locals->count == 0; i++)
        locals_find_shared(locals, &climb->frames[i]);
    free(climb->frames);
    /* With no region, this is the stretch that has no known variable. */
    climb->owner.low = thread->stack_high;
    climb->owner.high = UINTPTR_MAX;
}

static void search_stack(const thread_t *thread, climb_t *climb, locals_t *locals)
{
    if (thread_borrows(thread, climb->address)) {
        search_region(thread, climb, locals);
        return;
    }
    frames_visit(climb_frame, climb);
    if (climb->found)
        locals_find(locals, &climb->owner, &climb->callee);
}

static STRATA_COLD bool learn(const thread_t *thread, uintptr_t address, answer_t *answer,
                              bool *lasting)
{
    climb_t climb = {.address = address, .answer = answer};
    locals_t locals = {.address = address, .objects = &answer->object};
    search_stack(thread, &climb, &locals);
    if (locals.count == 0) {
        answer->object.public.start = locals.blind ? climb.owner.low : address;
        answer->object.public.size = locals.blind ? climb.owner.high - climb.owner.low : 1;
    }
    answer->dynamic = locals.dynamic;
    answer->checksum = sum_links(answer);
    *lasting = climb.answer != NULL;
    return locals.count > 0;
}

__attribute__((noinline)) bool stack_find(thread_t *thread, uintptr_t address, object_t *object)
{
    uintptr_t bottom = (uintptr_t)__builtin_frame_address(0);
    if (address < bottom || !thread_stack_holds(thread, bottom) ||
        (thread->stack_cache == NULL && (thread->stack_cache = calloc(1, sizeof(cache_t))) == NULL))
        return false;
    cache_t *cache = thread->stack_cache;
    size_t set = strata_mix((uintptr_t)strata_caller.address, bottom + (address >> 8 << 20)) % SETS;
    answer_t *place = NULL;
    for (answer_t *answer = cache->sets[set]; answer < cache->sets[set] + WAYS; answer++) {
        if (answer->bottom != bottom || !object_holds(&answer->object, address) ||
            sum_links(answer) != answer->checksum)
            continue;
        if (answer->dynamic &&
            (++cache->dynamic_uses < DYNAMIC_ALWAYS || cache->dynamic_uses % DYNAMIC_PERIOD == 0)) {
            place = answer;
            break;
        }
        *object = answer->object;
        return object->public.region != 0;
    }
    answer_t answer = {.bottom = bottom};
    bool lasting, found = learn(thread, address, &answer, &lasting);
    if (lasting)
        *(place != NULL ? place : &cache->sets[set][cache->next[set]++ % WAYS]) = answer;
    *object = answer.object;
    return found;
}

size_t stack_prove(const thread_t *thread, uintptr_t address, object_t objects[OBJECT_RIVALS])
{
    climb_t climb = {.address = address};
    locals_t locals = {.address = address, .proving = true, .objects = objects};
    search_stack(thread, &climb, &locals);
    return locals.count;
}
