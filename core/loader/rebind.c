/* Rewrites relocated words, under RELRO too. */
#include "core/loader/rebind.h"

#include <sys/mman.h>
#include <unistd.h>

/* A program's arrays may take gigabytes, but the variables that hold functions come early. */
enum {
    VARIABLES_LIMIT = 4 << 20
};

typedef struct range {
    uintptr_t start;
    uintptr_t end;
} range_t;

static bool within(range_t range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

static range_t range_of(const image_t *image, const ElfW(Phdr) * segment)
{
    uintptr_t start = image->base + segment->p_vaddr;
    return (range_t){start, start + segment->p_memsz};
}

static range_t relro_range(const image_t *image)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_GNU_RELRO)
            return range_of(image, &image->segments[i]);
    return (range_t){0, 0};
}

static bool is_data_segment(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0;
}

static bool is_data(const image_t *image, uintptr_t address)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (is_data_segment(&image->segments[i]) &&
            within(range_of(image, &image->segments[i]), address))
            return address % sizeof(uintptr_t) == 0;
    return false;
}

/* The loader rounds both ends down. */
static bool protect(const image_t *image, int access)
{
    uintptr_t mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    range_t range = relro_range(image);
    size_t size = (range.end & mask) - (range.start & mask);
    return size == 0 || mprotect((void *)(range.start & mask), size, access) == 0;
}

bool rebind_unlock(const image_t *image)
{
    return protect(image, PROT_READ | PROT_WRITE);
}

void rebind_lock(const image_t *image)
{
    protect(image, PROT_READ);
}

void rebind_definition(const image_t *image, const ElfW(Sym) * symbol, uintptr_t address)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    ElfW(Addr) *value = (ElfW(Addr) *)&symbol->st_value;
    void *page = (void *)((uintptr_t)value & ~(page_size - 1));
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type != PT_LOAD || !within(range_of(image, segment), (uintptr_t)value))
            continue;
        /* The page may hold code too, which other threads are running. */
        int access = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                     (segment->p_flags & PF_W ? PROT_WRITE : 0);
        if (mprotect(page, page_size, access | PROT_WRITE) != 0)
            return;
        __atomic_store_n(value, address != 0 ? address - image->base : 0, __ATOMIC_RELEASE);
        mprotect(page, page_size, access);
    }
}

void rebind_slots(const image_t *image, rebind_rule_t rule, void *context)
{
    range_t relro = relro_range(image);
    bool unlocked = false;
    for (size_t t = 0; t < 2; t++) {
        for (size_t i = 0; i < image->relocation_counts[t]; i++) {
            const ElfW(Rela) *relocation = &image->relocations[t][i];
            if (!elf_relocation_is_slot(relocation))
                continue;
            uintptr_t address = image->base + relocation->r_offset;
            uint64_t type = ELF_RELOCATION_TYPE(relocation->r_info);
            const ElfW(Sym) *symbol = &image->symbols[ELF_RELOCATION_SYMBOL(relocation->r_info)];
            slot_t slot = {(uintptr_t *)address, image_symbol_name(image, symbol), symbol,
                           type != ELF_CALL_SLOT && type != ELF_GOT_SLOT &&
                               !within(relro, address)};
            uintptr_t target;
            if (!rule(&slot, &target, context) || !is_data(image, address))
                continue;
            if (within(relro, address) && !unlocked) {
                unlocked = rebind_unlock(image);
                if (!unlocked)
                    continue;
            }
            __atomic_store_n(slot.place, target + (uintptr_t)relocation->r_addend,
                             __ATOMIC_RELEASE);
        }
    }
    if (unlocked)
        rebind_lock(image);
}

/* It and its visitors read across variables, and so through a sanitizer's red zones. */
__attribute__((no_sanitize_address, no_sanitize_thread)) void
rebind_visit_variables(const image_t *image, void (*visitor)(uintptr_t *word, void *context),
                       void *context)
{
    range_t relro = relro_range(image);
    for (size_t i = 0; i < image->segment_count; i++) {
        if (!is_data_segment(&image->segments[i]))
            continue;
        range_t range = range_of(image, &image->segments[i]);
        if (within(relro, range.start))
            range.start = relro.end;
        if (range.end > range.start + VARIABLES_LIMIT)
            range.end = range.start + VARIABLES_LIMIT;
        range.start = (range.start + sizeof(uintptr_t) - 1) & ~(sizeof(uintptr_t) - 1);
        for (uintptr_t at = range.start; at + sizeof(uintptr_t) <= range.end; at += sizeof(at))
            if (*(uintptr_t *)at != 0)
                visitor((uintptr_t *)at, context);
    }
}
