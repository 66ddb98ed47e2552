/* Gets in before a tool's constructors by opening a carrier: a shared object, made up here, that
 * has no code, needs the tool, and is marked to be initialised first. Its one initialiser is the
 * absolute address of our function, which needs no relocation since the carrier is made for this
 * process alone. */
#include "core/preloaded/early.h"

#include "core/preloaded/copy.h"
#include "patcher/elf_machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIXED_ENTRIES = 9 /* of the dynamic section, DT_NULL too */
};

typedef struct carrier {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[3];
    void (*initialiser)(void);
    ElfW(Sym) no_symbol;
    Elf_Symndx hash[4];
    ElfW(Dyn) dynamic[]; /* the strings follow */
} carrier_t;

static void describe_carrier(carrier_t *carrier, size_t dynamic_size, size_t size)
{
    const size_t dynamic = offsetof(carrier_t, dynamic);
    carrier->header = (ElfW(Ehdr)){.e_type = ET_DYN,
                                   .e_machine = __ehdr_start.e_machine,
                                   .e_version = EV_CURRENT,
                                   .e_phoff = offsetof(carrier_t, segments),
                                   .e_flags = __ehdr_start.e_flags,
                                   .e_ehsize = sizeof(ElfW(Ehdr)),
                                   .e_phentsize = sizeof(ElfW(Phdr)),
                                   .e_phnum = 3};
    memcpy(carrier->header.e_ident, __ehdr_start.e_ident, EI_NIDENT);
    carrier->segments[0] = (ElfW(Phdr)){.p_type = PT_LOAD,
                                        .p_flags = PF_R | PF_W,
                                        .p_filesz = size,
                                        .p_memsz = size,
                                        .p_align = (size_t)sysconf(_SC_PAGESIZE)};
    carrier->segments[1] = (ElfW(Phdr)){.p_type = PT_DYNAMIC,
                                        .p_flags = PF_R | PF_W,
                                        .p_offset = dynamic,
                                        .p_vaddr = dynamic,
                                        .p_filesz = dynamic_size,
                                        .p_memsz = dynamic_size,
                                        .p_align = sizeof(void *)};
    /* Without this, the loader would make every stack executable. */
    carrier->segments[2] = (ElfW(Phdr)){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
    carrier->hash[0] = carrier->hash[1] = 1; /* one empty bucket, and one symbol */
}

/* Each path becomes a dynamic entry with this tag. */
static carrier_t *make_carrier(int64_t tag, const char *const *paths, size_t count,
                               void (*prepare)(void), size_t *size)
{
    size_t dynamic_size = (count + FIXED_ENTRIES) * sizeof(ElfW(Dyn));
    size_t strings_at = sizeof(carrier_t) + dynamic_size;
    size_t strings_size = 1;
    for (size_t i = 0; i < count; i++)
        strings_size += strlen(paths[i]) + 1;
    *size = strings_at + strings_size;
    carrier_t *carrier = calloc(1, *size);
    if (carrier == NULL)
        return NULL;
    describe_carrier(carrier, dynamic_size, *size);
    carrier->initialiser = prepare;

    char *strings = (char *)carrier + strings_at;
    char *end = strings;
    for (size_t i = 0; i < count; i++) {
        carrier->dynamic[i] = (ElfW(Dyn)){tag, {(size_t)(end + 1 - strings)}};
        end = stpcpy(end + 1, paths[i]);
    }
    const ElfW(Dyn) fixed[FIXED_ENTRIES] = {
        {DT_STRTAB, {strings_at}},
        {DT_STRSZ, {strings_size}},
        {DT_SYMTAB, {offsetof(carrier_t, no_symbol)}},
        {DT_SYMENT, {sizeof(ElfW(Sym))}},
        {DT_HASH, {offsetof(carrier_t, hash)}},
        {DT_INIT_ARRAY, {offsetof(carrier_t, initialiser)}},
        {DT_INIT_ARRAYSZ, {sizeof(carrier->initialiser)}},
        {DT_FLAGS_1, {DF_1_INITFIRST}},
    };
    memcpy(&carrier->dynamic[count], fixed, sizeof(fixed));
    return carrier;
}

/* Gives the carrier a path: in memory if /proc allows, which leaves `*fd` open; else on disk. */
static const char *place_carrier(const carrier_t *carrier, size_t size, int *fd)
{
    /* The loader knows a file by its path, so none may be used twice. */
    static unsigned carriers;
    static char path[PATH_MAX];
    *fd = memfd_create("strata-carrier", MFD_CLOEXEC);
    if (*fd >= 0 && write(*fd, carrier, size) == (ssize_t)size) {
        /* Not /proc/self, which a debugger would take for its own. */
        char *end = path + snprintf(path, sizeof(path), "/proc/%ld/fd/", (long)getpid());
        for (unsigned number = ++carriers; number != 0; number >>= 1)
            end = stpcpy(end, number & 1 ? "./" : ".//");
        snprintf(end, 16, "%d", *fd);
        if (access(path, R_OK) == 0)
            return path;
    }
    return copy_write("carrier.so", carrier, size);
}

const char *early_load(const char *const *paths, size_t count, void (*prepare)(void))
{
    size_t size;
    int fd = -1;
    carrier_t *carrier = make_carrier(DT_NEEDED, paths, count, prepare, &size);
    const char *path = carrier != NULL ? place_carrier(carrier, size, &fd) : NULL;
    const char *problem = NULL;
    int error = errno;
    free(carrier);

    /* Lazily, as under LD_PRELOAD: a tool may name functions that it never calls here. */
    void *handle = path != NULL ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (handle == NULL)
        problem = path != NULL ? dlerror() : strerror(error);
    for (size_t i = 0; problem == NULL && i < count; i++)
        if (dlopen(paths[i], RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == NULL)
            problem = dlerror();
    if (problem == NULL && handle != NULL)
        dlclose(handle);
    if (fd >= 0)
        close(fd);
    return problem;
}

static void do_nothing(void)
{
}

void early_stand_in(const char *soname)
{
    size_t size;
    carrier_t *carrier = make_carrier(DT_SONAME, &soname, 1, do_nothing, &size);
    const char *path = carrier != NULL ? copy_write(soname, carrier, size) : NULL;
    free(carrier);
    if (path != NULL && dlopen(path, RTLD_LAZY | RTLD_LOCAL) == NULL)
        dlerror();
}
