/* Answers GetReturnAddress and GetFunctionAddress from strata_caller. */
#include "pnmpi/runtime/caller.h"

#include "pnmpi/runtime/position.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <strata/chain.h>
#include <string.h>

static bool closed;

/* Some machines' loaders relocate the dynamic section, and others do not. */
static const void *dynamic_table(const struct dl_phdr_info *image, ElfW(Sxword) tag)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Dyn) *entry = (const void *)(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
        for (; image->dlpi_phdr[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < image->dlpi_addr
                                                               ? image->dlpi_addr
                                                               : 0));
    }
    return NULL;
}

static int imports_a_query(struct dl_phdr_info *image, size_t size, void *context)
{
    (void)size;
    (void)context;
    const ElfW(Sym) *symbols = dynamic_table(image, DT_SYMTAB);
    const char *strings = dynamic_table(image, DT_STRTAB);
    const uint32_t *hash = dynamic_table(image, DT_GNU_HASH);
    if (hash == NULL)
        hash = dynamic_table(image, DT_HASH);
    /* In either table the second word is past the index of the last undefined symbol. */
    for (size_t i = 1; symbols != NULL && strings != NULL && hash != NULL && i < hash[1]; i++) {
        const char *name = strings + symbols[i].st_name;
        if (symbols[i].st_shndx == SHN_UNDEF &&
            (strcmp(name, "PNMPI_Service_GetReturnAddress") == 0 ||
             strcmp(name, "PNMPI_Service_GetFunctionAddress") == 0))
            return 1;
    }
    return 0;
}

static int holds(struct dl_phdr_info *image, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < image->dlpi_phnum; i++)
        if (image->dlpi_phdr[i].p_type == PT_LOAD &&
            (uintptr_t)address - image->dlpi_addr - image->dlpi_phdr[i].p_vaddr <
                image->dlpi_phdr[i].p_memsz)
            return 1;
    return -1; /* only the first binary, the program, is of interest */
}

void caller_open(const pnmpi_adapter_t *adapters)
{
    bool wanted = dl_iterate_phdr(imports_a_query, NULL) != 0;
    /* A prelinked tool imports nothing, but its adapter holds only what the tool uses. */
    for (const pnmpi_adapter_t *adapter = adapters; adapter != NULL; adapter = adapter->next)
        wanted |= adapter->may_ask_caller && dl_iterate_phdr(holds, (void *)adapter) > 0;
    if (wanted)
        strata_caller_enable();
}

void caller_close(void)
{
    closed = true;
}

PNMPI_status_t pnmpi_caller_address(const pnmpi_adapter_t *adapter, void **address)
{
    bool outside = closed || (adapter == NULL && pnmpi_position == pnmpi_nowhere);
    *address = outside ? NULL : (void *)strata_caller.address;
    return PNMPI_SUCCESS;
}

static void *address_of(int function)
{
    char name[128];
    bool shifted = function == FUNCTION_MPI_Init || function == FUNCTION_MPI_Init_thread ||
                   function == FUNCTION_MPI_Finalize || function == FUNCTION_MPI_Pcontrol ||
                   function == FUNCTION_MPI_Wtime || function == FUNCTION_MPI_Wtick;
    snprintf(name, sizeof(name), "%s%s", shifted ? "P" : "", position_function_name(function));
    return dlsym(RTLD_DEFAULT, name);
}

PNMPI_status_t pnmpi_caller_function(const pnmpi_adapter_t *adapter, void **address)
{
    static void *known[FUNCTIONS];
    void *found;
    int function = strata_caller.function;
    pnmpi_caller_address(adapter, &found);
    if (found == NULL || position_function_name(function) == NULL) {
        *address = NULL;
        return PNMPI_SUCCESS;
    }
    found = __atomic_load_n(&known[function], __ATOMIC_RELAXED);
    if (found == NULL && (found = address_of(function)) == NULL)
        return PNMPI_NOT_IMPLEMENTED;
    __atomic_store_n(&known[function], found, __ATOMIC_RELAXED);
    *address = found;
    return PNMPI_SUCCESS;
}
