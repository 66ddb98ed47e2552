/* Tells MPI families apart by the traces that their headers and wrappers leave in a binary. */
#include "patcher/mpi_family.h"

#include <fnmatch.h>
#include <string.h>

const char *mpi_family_of_library(const char *soname)
{
    static const char *const known[][2] = {
        {"libmpich.so*", "mpich"},        {"libmpi.so.12*", "mpich"},
        {"libmpi_cray.so*", "mpich"},     {"libmpi_gnu*.so.12*", "mpich"},
        {"libmpi.so.[2-9]0*", "openmpi"}, {"libmpi_ibm.so*", "openmpi"},
    };
    for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
        if (fnmatch(known[i][0], soname, 0) == 0)
            return known[i][1];
    return NULL;
}

/* MPICH's handles are constants, so a tool that was not linked with the library names nothing of
 * MPICH's. But most pass MPI_COMM_WORLD as a first argument somewhere. */
static bool passes_mpich_world(const elf_file_t *file)
{
#if defined(__x86_64__)
    static const unsigned char load[] = {0xbf, 0x00, 0x00, 0x00, 0x44}; /* mov $0x44000000, %edi */
#elif defined(__aarch64__)
    static const unsigned char load[] = {0x00, 0x80, 0xa8, 0x52}; /* mov w0, #0x44000000 */
#else
    static const unsigned char load[] = {0x00, 0x44, 0x60, 0x3c}; /* ppc64le: lis r3, 0x4400 */
#endif
    for (size_t i = 0; i < file->segment_count; i++) {
        const ElfW(Phdr) *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            memmem(file->bytes + segment->p_offset, segment->p_filesz, load, sizeof(load)) != NULL)
            return true;
    }
    return false;
}

const char *mpi_family_of_tool(const elf_file_t *file)
{
    for (size_t i = 0; i < file->dynamic_count; i++) {
        if (file->dynamic[i].d_tag != DT_NEEDED)
            continue;
        const char *family =
            mpi_family_of_library(elf_file_name(file, file->dynamic[i].d_un.d_val));
        if (family != NULL)
            return family;
    }

    bool asks_communicator = false;
    for (size_t i = 1; i < file->symbol_count; i++) {
        const char *name = elf_file_name(file, file->symbols[i].st_name);
        if (file->symbols[i].st_shndx != SHN_UNDEF ||
            ELF64_ST_BIND(file->symbols[i].st_info) == STB_WEAK)
            continue;
        if (strncmp(name, "ompi_", 5) == 0)
            return "openmpi";
        if (strncmp(name, "MPIR_", 5) == 0)
            return "mpich";
        asks_communicator |=
            strstr(name, "MPI_Comm_") != NULL || strstr(name, "MPI_Barrier") != NULL;
    }
    /* A tool that looks Open MPI's handles up at run time serves both. */
    if (asks_communicator && memmem(file->bytes, file->size, "ompi_mpi_", 9) == NULL &&
        passes_mpich_world(file))
        return "mpich";
    return NULL;
}

const char *mpi_family_title(const char *family)
{
    if (strcmp(family, "mpich") == 0)
        return "MPICH";
    return strcmp(family, "openmpi") == 0 ? "Open MPI" : "an MPI of unknown kind";
}
