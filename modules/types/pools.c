#include "pools.h"

#include "debug.h"
#include "dwarf_type.h"
#include "globals.h"
#include "heap.h"
#include "table.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <strata/hook.h>

typedef struct piece {
    uintptr_t start, end;
    const void *witness; /* a variable that points to its type, or NULL */
    uint32_t site;       /* of a block that MPI has allocated, else 0 */
    bool watched;        /* we will see it if the memory under it is given back */
} piece_t;

typedef struct witness {
    atomic_bool read;
    const layout_t *layout;
} witness_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *pieces; /* a tree of search.h */
static atomic_size_t piece_count;
static table_t witnesses;
static bool sees_munmap;

/* An allocator may unmap memory while the tree is being changed. */
static STRATA_THREAD_LOCAL bool busy;

/* Pieces never overlap, so one that does is as good as equal. */
static int compare(const void *left, const void *right)
{
    const piece_t *a = left, *b = right;
    return a->end <= b->start ? -1 : a->start >= b->end;
}

static void enter(void)
{
    busy = true;
    pthread_mutex_lock(&lock);
}

static void leave(void)
{
    pthread_mutex_unlock(&lock);
    busy = false;
}

static void remove_overlapping(const piece_t *stretch)
{
    for (piece_t **found; (found = tfind(stretch, &pieces, compare)) != NULL; piece_count--) {
        piece_t *piece = *found;
        tdelete(piece, &pieces, compare);
        free(piece);
    }
}

void pools_forget(const volatile void *start, size_t size)
{
    const piece_t stretch = {(uintptr_t)start, (uintptr_t)start + size, NULL, 0, false};
    if (piece_count == 0 || busy || stretch.end <= stretch.start)
        return;
    enter();
    remove_overlapping(&stretch);
    leave();
}

static bool watch(uintptr_t address)
{
    block_t block;
    if (heap_find(address, &block))
        return block.site == HEAP_SITE_POOL || heap_assign(block.start, block.size, HEAP_SITE_POOL);
    const thread_t *thread = thread_get();
    if (thread == NULL || thread_stack_holds(thread, address))
        return false;
    return (sees_munmap && heap_is_glibc()) || binary_at(address) != NULL;
}

static void add(piece_t model)
{
    if (model.start == 0 || model.end <= model.start)
        return;
    int error = errno;
    model.watched |= watch(model.start);
    piece_t *piece = malloc(sizeof(*piece));
    enter();
    remove_overlapping(&model);
    if (piece != NULL) {
        *piece = model;
        if (tsearch(piece, &pieces, compare) != NULL)
            piece_count++;
        else
            free(piece);
    }
    leave();
    errno = error;
}

void pools_annotate(const volatile void *start, size_t size, const void *witness)
{
    add((piece_t){(uintptr_t)start, (uintptr_t)start + size, witness, 0, false});
}

void pools_add_block(const void *start, size_t size, uint32_t site)
{
    if (!heap_assign((uintptr_t)start, size, site))
        add((piece_t){(uintptr_t)start, (uintptr_t)start + size, NULL, site, true});
}

void pools_free_block(const void *start)
{
    pools_forget(start, 1);
}

static const layout_t *type_witnessed(const void *address)
{
    witness_t *witness = table_get(&witnesses, (uintptr_t)address, sizeof(*witness));
    object_t variable;
    if (witness == NULL)
        return NULL;
    if (!witness->read && globals_find(thread_get(), (uintptr_t)address, &variable) &&
        debug_lock()) {
        if (!witness->read)
            witness->layout = type_target(layout_of(variable.public.layout));
        witness->read = true;
        debug_unlock();
    }
    return witness->read ? witness->layout : NULL;
}

bool pools_find(uintptr_t address, object_t *object)
{
    if (strata_likely(piece_count == 0))
        return false;
    enter();
    piece_t **found = tfind(&(piece_t){address, address + 1, NULL, 0, false}, &pieces, compare);
    piece_t piece = found != NULL ? **found : (piece_t){0};
    leave();
    if (piece.start == 0)
        return false;
    *object = (object_t){{piece.site != 0 ? STRATA_REGION_HEAP : STRATA_REGION_POOL, piece.start,
                          piece.end - piece.start, .exact_size = piece.watched},
                         .site = piece.site};
    object_set_type(object, piece.witness != NULL ? type_witnessed(piece.witness) : NULL, 0);
    object->public.exact_type = piece.watched && object->public.layout != NULL;
    return true;
}

static int (*real_munmap)(void *, size_t);

static int hook_munmap(void *start, size_t size)
{
    pools_forget(start, size);
    return real_munmap(start, size);
}

/* The thread that was changing the tree is not in the child, which would wait for it in `free`. */
static void after_fork(void)
{
    if (pthread_mutex_trylock(&lock) != 0) {
        pieces = NULL;
        piece_count = 0;
    }
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void pools_open(void)
{
    pthread_atfork(NULL, NULL, after_fork);
    /* Not its definition, which MPIs patch. So the calls of a prelinked program are not seen. */
    const binary_t *own = binary_at((uintptr_t)hook_munmap);
    sees_munmap = strata_hook("munmap", STRATA_HOOK_EVERYWHERE, (strata_function_t)hook_munmap,
                              (strata_function_t *)&real_munmap) == STRATA_OK &&
                  own != NULL && own->path[0] != '\0';
}
