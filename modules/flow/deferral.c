/* Keeps what a movement should do, and looks afterwards. Its target may be unmapped by then, so the
 * kernel reads it for us. */
#include "deferral.h"

#include "copies.h"
#include "flow.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct deferred {
    struct deferred *next;
    movement_t movement;
    uint64_t marks;
    uint64_t before; /* the tail that the target had */
    size_t watched;
    char old[WATCHED];
    char right[]; /* and then as much room for what the target holds */
} deferred_t;

static STRATA_THREAD_LOCAL deferred_t *first, *last;
static _Atomic uint64_t marks;

static bool fetch(void *to, uint64_t from, size_t bytes)
{
    return syscall(SYS_process_vm_readv, getpid(), &(struct iovec){to, bytes}, 1UL,
                   &(struct iovec){(void *)from, bytes}, 1UL, 0UL) == (long)bytes;
}

/* A binary needs one of these to tell whose a return address is. */
static bool can_name_callers(const struct link_map *binary)
{
    static const char *const means[] = {"dladdr", "dl_iterate_phdr", "_dl_find_object", "dlinfo"};
    uintptr_t names = 0, size = 0;
    for (const ElfW(Dyn) *entry = binary->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    /* On some processors the loader leaves the table as the file has it. */
    names += names < binary->l_addr ? binary->l_addr : 0;
    for (size_t i = 0; i < sizeof(means) / sizeof(*means) && names != 0; i++)
        if (memmem((const void *)names, size, means[i], strlen(means[i])) != NULL)
            return true;
    return false;
}

bool deferral_suits(const void *function)
{
    Dl_info info;
    void *binary = NULL, *copy;
    return dladdr1(function, &info, &binary, RTLD_DL_LINKMAP) != 0 && binary != NULL &&
           can_name_callers(binary) && fetch(&copy, (uintptr_t)&binary, sizeof(copy));
}

void deferral_add(const movement_t *movement, const char *right, size_t watched)
{
    const char *to = (const char *)movement->at[END_TO];
    size_t bytes = movement->bytes;
    int error = errno;
    deferred_t *deferred = bytes > 0 ? malloc(sizeof(*deferred) + 2 * (bytes + watched)) : NULL;
    errno = error;
    if (deferred == NULL)
        return;
    *deferred = (deferred_t){NULL, *movement, marks, copies_tail(to, bytes), .watched = watched};
    copies_peek(deferred->old, to + bytes, watched);
    memcpy(deferred->right, right, bytes);
    copies_peek(deferred->right + bytes, right + bytes, watched);
    *(first != NULL ? &last->next : &first) = deferred;
    last = deferred;
}

static void judge(deferred_t *deferred)
{
    movement_t *movement = &deferred->movement;
    size_t bytes = movement->bytes, watched = deferred->watched;
    char *right = deferred->right, *held = right + bytes + watched;
    /* After another thread's mark it would pass for a movement of some later operation. */
    if (deferred->marks != marks || !fetch(held, movement->at[END_TO], bytes + watched))
        return;
    movement->bytes += copies_overrun(held + bytes, deferred->old, right + bytes, watched);
    /* A tool below may have changed the target since. */
    movement->compared = !flow.meddlers;
    copies_add(movement, held, right, deferred->before);
}

void deferral_settle(void)
{
    int error = errno;
    deferred_t *deferred = first;
    first = NULL;
    for (deferred_t *next; deferred != NULL; deferred = next) {
        next = deferred->next;
        judge(deferred);
        free(deferred);
    }
    errno = error;
}

void trace_catch_up(void)
{
    deferral_settle();
    marks++;
}
