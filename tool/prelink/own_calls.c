/* Rewrites an object file's relocations with libelf. */
#include "tool/prelink/own_calls.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One own_call_t, in the object's terms. */
typedef struct resolved {
    size_t import;
    size_t detour;
    GElf_Sym wrapper; /* its section is SHN_UNDEF if there is none */
} resolved_t;

static void resolve_symbol(const char *name, size_t index, GElf_Sym symbol, const own_call_t *call,
                           resolved_t *resolved)
{
    if (strcmp(name, call->import) == 0)
        resolved->import = index;
    if (strcmp(name, call->detour) == 0)
        resolved->detour = index;
    if (strcmp(name, call->function) == 0)
        resolved->wrapper = symbol;
}

static void resolve(Elf *elf, const own_call_t *calls, resolved_t *resolved, size_t count)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (size_t index = header.sh_info; gelf_getsym(data, (int)index, &symbol) != NULL;
             index++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            for (size_t i = 0; name != NULL && strstr(name, "MPI") != NULL && i < count; i++)
                resolve_symbol(name, index, symbol, &calls[i], &resolved[i]);
        }
    }
}

static bool is_forwarded(const resolved_t *call, size_t section, uint64_t offset)
{
    const GElf_Sym *wrapper = &call->wrapper;
    return wrapper->st_shndx == section && offset - wrapper->st_value < wrapper->st_size;
}

static void visit_table(Elf_Data *data, size_t section, resolved_t *calls, size_t count)
{
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(data, index, &relocation) != NULL; index++) {
        for (size_t i = 0; i < count; i++) {
            if (calls[i].import == 0 || calls[i].import != GELF_R_SYM(relocation.r_info))
                continue;
            if (calls[i].detour != 0 && !is_forwarded(&calls[i], section, relocation.r_offset)) {
                relocation.r_info = GELF_R_INFO(calls[i].detour, GELF_R_TYPE(relocation.r_info));
                gelf_update_rela(data, index, &relocation);
            }
        }
    }
}

/* References in debugging information stay as they are. */
static void visit_references(Elf *elf, resolved_t *calls, size_t count)
{
    GElf_Shdr header, target;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL && header.sh_type == SHT_RELA &&
            gelf_getshdr(elf_getscn(elf, header.sh_info), &target) != NULL &&
            (target.sh_flags & SHF_ALLOC) != 0)
            visit_table(elf_getdata(section, NULL), header.sh_info, calls, count);
}

bool own_calls_redirect(const char *object, const own_call_t *calls, size_t count)
{
    int fd = open(object, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_RDWR, NULL);
    resolved_t *resolved = calloc(count, sizeof(*resolved));
    bool done = elf != NULL && resolved != NULL;
    if (done) {
        resolve(elf, calls, resolved, count);
        visit_references(elf, resolved, count);
        elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT);
        done = elf_update(elf, ELF_C_WRITE) >= 0;
    }
    free(resolved);
    elf_end(elf);
    return close(fd) == 0 && done;
}
