/* Finds what a plan's tools need from the dynamic loader before the program starts. */
#include "tool/launch/awkward.h"

#include "config/names.h"
#include "patcher/elf_file.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

static bool defines_libc_function(const elf_file_t *file, void *libc)
{
    for (size_t i = 0; i < file->symbol_count; i++) {
        const ElfW(Sym) *symbol = &file->symbols[i];
        const char *name = elf_file_name(file, symbol->st_name);
        /* Reserved names come from start-up files and from support code such as libiberty. */
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            name[0] != '_' && dlsym(libc, name) != NULL)
            return true;
    }
    return false;
}

awkward_t awkward_inspect(config_arena_t *arena, const config_plan_t *plan)
{
    awkward_t awkward = {0};
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; i < plan->layer_count; i++) {
        const config_layer_t *layer = &plan->layers[i];
        elf_file_t file;
        if (elf_file_open(layer->path, &file) != ELF_FILE_OK)
            continue;
        awkward.static_tls += elf_file_static_tls(&file);
        /* A module asks the core for such hooks. */
        if (layer->module == NULL && libc != NULL && defines_libc_function(&file, libc) &&
            config_names_find(awkward.libc_tools, layer->path) < 0)
            config_names_add(arena, &awkward.libc_tools, layer->path);
        elf_file_close(&file);
    }
    if (libc != NULL)
        dlclose(libc);
    return awkward;
}
