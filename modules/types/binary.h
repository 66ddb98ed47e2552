/* The loaded binaries. Their files are opened only when one of them holds a buffer. */
#ifndef TYPES_BINARY_H
#define TYPES_BINARY_H

#include <elfutils/libdw.h>
#include <link.h>
#include <stdatomic.h>
#include <strata/record.h>
#include <time.h>

struct thread;

/* It lives until exit. One that is unloaded is no longer found. */
typedef struct binary {
    atomic_bool listed;
    uintptr_t base;
    char *path; /* "" for the program */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    _Atomic strata_owner_t owner;

    /* The rest is under the lock of debug.h. */
    bool opened, units_listed;
    Elf *code, *separate; /* either may be NULL */
    time_t modified;
    Dwarf *dwarf;
    Dwarf_CFI *unwinding;
    struct unit *units;
    size_t unit_count, units_scanned;
    struct symbols *_Atomic symbols;
    struct site_table *table;
} binary_t;

/* A stretch of the address space. */
typedef struct area {
    uintptr_t low, high;
    binary_t *binary; /* NULL if it lies between the binaries */
    bool thread_local;
} area_t;

/* The segment of a binary, or the calling thread's copy of its thread-local variables, around an
 * address. False if there is none. */
bool binary_area(struct thread *thread, uintptr_t address, area_t *area);

/* Both give NULL if there is none. The second may take the loader's lock, so no other may be held.
 */
binary_t *binary_at(uintptr_t address);
binary_t *binary_of_application(uintptr_t address);

/* Its build ID as it lies in memory, or NULL. */
const void *binary_build_id(const binary_t *binary, size_t *size);

#endif
