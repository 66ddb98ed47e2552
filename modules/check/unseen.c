/* Whether the program can make and free handles where no layer sees it. */
#include "local.h"

#include <link.h>
#include <stdatomic.h>

static bool names_pmpi(const ElfW(Dyn) * entry, uintptr_t base)
{
    uintptr_t strings = 0;
    size_t size = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    /* Not every loader relocates these entries. */
    const void *table = (const void *)(strings < base ? strings + base : strings);
    return strings != 0 && memmem(table, size, "PMPI_", strlen("PMPI_")) != NULL;
}

typedef struct candidates {
    const void *addresses[64];
    size_t count;
} candidates_t;

static int visit(struct dl_phdr_info *binary, size_t size, void *context)
{
    (void)size;
    candidates_t *found = context;
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const void *segment = (const void *)(binary->dlpi_addr + binary->dlpi_phdr[i].p_vaddr);
        if (binary->dlpi_phdr[i].p_type == PT_DYNAMIC && names_pmpi(segment, binary->dlpi_addr))
            found->addresses[found->count++] = segment;
    }
    return found->count == sizeof(found->addresses) / sizeof(*found->addresses);
}

bool program_calls_pmpi(void)
{
    static _Atomic int answer = -1;
    if (answer >= 0)
        return answer;
    candidates_t found = {.count = 0};
    dl_iterate_phdr(visit, &found);
    bool calls = false;
    for (size_t i = 0; i < found.count; i++)
        calls |= strata_locate(found.addresses[i], NULL) == STRATA_OWNER_APPLICATION;
    answer = calls;
    return calls;
}
