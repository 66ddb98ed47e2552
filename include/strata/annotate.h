/* For programs with a memory pool of their own: tells the module `types` what a piece of it holds.
 *
 *     double *row = pool_take(pool, n * sizeof(double));
 *     STRATA_ANNOTATE(row, n);
 *     ...
 *     STRATA_FORGET(row, n * sizeof(double));
 *
 * This header stands alone, in C and C++, and may be copied into a program. Without Strata the
 * calls do nothing. It needs no library, but -ldl before glibc 2.34. */
#ifndef STRATA_ANNOTATE_H
#define STRATA_ANNOTATE_H

#include <dlfcn.h>
#include <stddef.h>

/* `count` items of the type that `pointer` points to are one object from now on. It replaces the
 * annotations that it overlaps. The type is read from the debug information of `strata_witness`. */
#define STRATA_ANNOTATE(pointer, count)                                                            \
    do {                                                                                           \
        static __typeof__(*(pointer)) *strata_witness;                                             \
        strata_annotate((pointer), (size_t)(count) * sizeof(*(pointer)), &strata_witness);         \
    } while (0)

/* The same for an allocator that knows only the size. */
#define STRATA_ANNOTATE_BYTES(pointer, bytes) strata_annotate((pointer), (size_t)(bytes), NULL)

/* Ends the annotations that overlap these bytes. So does `free` or `munmap` of the pool. */
#define STRATA_FORGET(pointer, bytes) strata_forget((pointer), (size_t)(bytes))

typedef struct strata_annotations {
    void (*annotate)(const volatile void *start, size_t size, const void *witness);
    void (*forget)(const volatile void *start, size_t size);
} strata_annotations_t;

#define STRATA_ANNOTATIONS_SIGNATURE "strata_annotations_t 1"

/* Only a prelinked program is sure to have it bound. */
static const void *strata_linked_find(const char *name, const char *signature)
    __attribute__((weakref("strata_service_find")));

/* NULL without the module. A program may open its MPI late, so only Strata's absence is kept. */
static __inline__ const strata_annotations_t *strata_annotations(void)
{
    typedef const void *(*find_t)(const char *, const char *);
    static const void *kept;
    const void *service = __atomic_load_n(&kept, __ATOMIC_ACQUIRE);
    if (service == NULL) {
        find_t find = strata_linked_find;
        if (find == NULL)
            find = __extension__(find_t) dlsym(NULL /* RTLD_DEFAULT */, "strata_service_find");
        if (find == NULL)
            dlerror();
        service = find != NULL ? find("annotations", STRATA_ANNOTATIONS_SIGNATURE) : &kept;
        __atomic_store_n(&kept, service, __ATOMIC_RELEASE);
    }
    return service != &kept ? (const strata_annotations_t *)service : NULL;
}

static __inline__ void strata_annotate(const volatile void *start, size_t size, const void *witness)
{
    const strata_annotations_t *service = strata_annotations();
    if (service != NULL)
        service->annotate(start, size, witness);
}

static __inline__ void strata_forget(const volatile void *start, size_t size)
{
    const strata_annotations_t *service = strata_annotations();
    if (service != NULL)
        service->forget(start, size);
}

#endif
