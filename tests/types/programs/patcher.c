/* Before any constructor, puts a library's function in the program's slot for gethostid, as UCX
 * does with munmap. -DLIBRARY makes that library. */
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MARK = 1234567
};

long library_gethostid(void);

#ifdef LIBRARY
long library_gethostid(void)
{
    return MARK;
}
#else
extern char __ehdr_start[];

static ElfW(Addr) dynamic(ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = _DYNAMIC;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_un.d_ptr;
}

static void patch(void)
{
    const ElfW(Rela) *slots = (const void *)dynamic(DT_JMPREL);
    const ElfW(Sym) *symbols = (const void *)dynamic(DT_SYMTAB);
    const char *names = (const char *)dynamic(DT_STRTAB);
    for (size_t i = 0; i < dynamic(DT_PLTRELSZ) / sizeof(*slots); i++)
        if (strcmp(names + symbols[ELF64_R_SYM(slots[i].r_info)].st_name, "gethostid") == 0)
            *(long (**)(void))(__ehdr_start + slots[i].r_offset) = library_gethostid;
}

__attribute__((section(".preinit_array"), used)) static void (*early)(void) = patch;

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    printf("%s\n", gethostid() == MARK ? "patched" : "not patched");
    MPI_Finalize();
    return 0;
}
#endif
