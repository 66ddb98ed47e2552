#include "binary.h"

#include "table.h"
#include "thread.h"

#include <strata/hash.h>
#include <string.h>

static table_t binaries;

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

const void *binary_build_id(const binary_t *binary, size_t *size)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        const ElfW(Phdr) *segment = &binary->segments[i];
        const char *notes = (const char *)(binary->base + segment->p_vaddr);
        size_t alignment = segment->p_align == 8 ? 8 : 4;
        for (size_t at = 0; segment->p_type == PT_NOTE && at + 16 <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            size_t body = round_up(at + sizeof(*note) + note->n_namesz, alignment);
            *size = note->n_descsz;
            if (note->n_type == NT_GNU_BUILD_ID && memcmp(note + 1, "GNU", 4) == 0 &&
                body + *size <= segment->p_memsz)
                return notes + body;
            at = round_up(body + *size, alignment);
        }
    }
    *size = 0;
    return NULL;
}

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = strata_mix(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

/* The loader's lock keeps two threads from listing one binary. */
static binary_t *list_binary(const struct dl_phdr_info *info)
{
    const binary_t probe = {
        .base = info->dlpi_addr, .segments = info->dlpi_phdr, .segment_count = info->dlpi_phnum};
    size_t size;
    const void *build_id = binary_build_id(&probe, &size);
    uint64_t key = mix_bytes((uintptr_t)probe.segments, build_id, size);
    key = mix_bytes(key, info->dlpi_name, strlen(info->dlpi_name));
    if (build_id == NULL)
        key = mix_bytes(key, probe.segments, probe.segment_count * sizeof(*probe.segments));
    binary_t *binary = table_get(&binaries, key, sizeof(*binary));
    if (binary == NULL || binary->listed)
        return binary;
    binary->base = probe.base;
    binary->segments = probe.segments;
    binary->segment_count = probe.segment_count;
    binary->path = strdup(info->dlpi_name);
    binary->listed = binary->path != NULL;
    return binary->listed ? binary : NULL;
}

typedef struct search {
    uintptr_t address;
    area_t area;
} search_t;

static int search_binary(struct dl_phdr_info *info, size_t size, void *context)
{
    search_t *search = context;
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        bool local = segment->p_type == PT_TLS && info->dlpi_tls_data != NULL;
        if (!local && segment->p_type != PT_LOAD)
            continue;
        uintptr_t low = local ? (uintptr_t)info->dlpi_tls_data : info->dlpi_addr + segment->p_vaddr;
        uintptr_t high = low + segment->p_memsz;
        if (search->address >= low && search->address < high) {
            search->area = (area_t){low, high, list_binary(info), local};
            return 1;
        }
        if (high <= search->address && high > search->area.low)
            search->area.low = high;
        if (low > search->address && low < search->area.high)
            search->area.high = low;
    }
    return 0;
}

static int read_generation(struct dl_phdr_info *info, size_t size, void *generation)
{
    (void)size;
    *(unsigned long long *)generation = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

bool binary_area(thread_t *thread, uintptr_t address, area_t *area)
{
    unsigned long long generation = 0;
    dl_iterate_phdr(read_generation, &generation);
    if (generation != thread->areas_generation)
        memset(thread->areas, 0, sizeof(thread->areas));
    thread->areas_generation = generation;
    for (size_t i = 0; i < THREAD_AREAS; i++) {
        if (address >= thread->areas[i].low && address < thread->areas[i].high) {
            *area = thread->areas[i];
            return area->binary != NULL;
        }
    }
    search_t search = {address, {.high = UINTPTR_MAX}};
    dl_iterate_phdr(search_binary, &search);
    *area = thread->areas[thread->next_area++ % THREAD_AREAS] = search.area;
    return area->binary != NULL;
}

binary_t *binary_at(uintptr_t address)
{
    thread_t *thread = thread_get();
    area_t area;
    return thread != NULL && binary_area(thread, address, &area) ? area.binary : NULL;
}

binary_t *binary_of_application(uintptr_t address)
{
    binary_t *binary = binary_at(address);
    if (binary == NULL)
        return NULL;
    if (binary->owner == STRATA_OWNER_UNKNOWN)
        binary->owner = binary->path[0] == '\0' ? STRATA_OWNER_APPLICATION
                                                : strata_locate((const void *)address, NULL);
    return binary->owner == STRATA_OWNER_APPLICATION ? binary : NULL;
}
