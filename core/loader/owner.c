/* Classifies binaries by their names and symbols. */
#include "core/loader/owner.h"

#include "core/entry/function.h"

#include <fnmatch.h>
#include <string.h>

/* Marks every binary that holds a core. A linker keeps notes, and a program need export nothing. */
__attribute__((section(".note.strata"), aligned(4), used)) static const struct {
    ElfW(Nhdr) header;
    char owner[8];
} note = {{.n_namesz = sizeof("Strata"), .n_type = 1}, "Strata"};

static const char *const runtimes[] = {
    "ld-linux*",       "ld64.so*",
    "linux-vdso*",     "libc.so*",
    "libm.so*",        "libdl.so*",
    "librt.so*",       "libutil.so*",
    "libpthread.so*",  "libstdc++.so*",
    "libc++.so*",      "libc++abi.so*",
    "libgcc_s.so*",    "libgfortran.so*",
    "libquadmath.so*", "libifcore*",
    "libflang*",       "libgomp.so*",
    "libomp.so*",      "libiomp5.so*",
    "libunwind*.so*",  "lib[atl]san.so*",
    "libubsan.so*",    "libclang_rt.*",
    "vgpreload_*",     NULL,
};

static const char *const mpi_parts[] = {
    "mca_*",          "libmca_*",   "libopen-pal*",  "libopen-rte*",
    "libpmix.so*",    "libpmi.so*", "libpmi2.so*",   "libuc[mpst].so*",
    "libuc[mpst]_*",  "libucc.so*", "libfabric.so*", "libhcoll.so*",
    "libmpi_usempi*", NULL,
};

static const char *const plain_bindings[] = {
    "libmpi_cxx.so*", "libmpicxx.so*", "libmpichcxx.so*", "libmpi_java.so*", NULL,
};

static bool matches(const image_t *image, const char *const *patterns)
{
    const char *name = image_soname(image);
    for (; *patterns != NULL; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

bool owner_is_strata(const image_t *image)
{
    return image_holds(image, &__ehdr_start);
}

static bool is_core(const image_t *image)
{
    size_t size;
    return image_note(image, note.owner, note.header.n_type, &size) != NULL;
}

static bool find_first_core(const image_t *image, void *is_other)
{
    *(bool *)is_other = !owner_is_strata(image);
    return *(bool *)is_other && !is_core(image);
}

bool owner_has_earlier_core(void)
{
    bool is_other = false;
    image_visit(find_first_core, &is_other);
    return is_other;
}

bool owner_is_library(const image_t *image)
{
    return image_definition(image, "PMPI_Init") != NULL;
}

bool owner_is_fortran_binding(const image_t *image)
{
    return image->position > 0 && (image_definition(image, "pmpi_init_") != NULL ||
                                   image_definition(image, "pmpi_init_f08_") != NULL ||
                                   image_definition(image, "pmpir_init_f08_") != NULL);
}

bool owner_is_plain_binding(const image_t *image)
{
    return matches(image, plain_bindings);
}

strata_owner_t owner_of(const image_t *image)
{
    if (image->position == 0)
        return STRATA_OWNER_APPLICATION;
    if (is_core(image) || fnmatch("libpnmpi*.so*", image_soname(image), 0) == 0)
        return STRATA_OWNER_TOOL;
    if (matches(image, runtimes))
        return STRATA_OWNER_RUNTIME;
    if (matches(image, mpi_parts) || owner_is_plain_binding(image) || owner_is_library(image) ||
        owner_is_fortran_binding(image))
        return STRATA_OWNER_MPI;
    return STRATA_OWNER_APPLICATION;
}

strata_owner_t owner_of_function(const char *symbol)
{
    bool shifted;
    /* The members of the C++ namespace MPI are compiled into the program that uses them. */
    if (symbol[0] == '_' && symbol[1] == 'Z' && symbol[2] == 'N') {
        const char *scope = symbol + 3 + (symbol[3] == 'K');
        return scope[0] == '3' && strncmp(scope, "3MPI", 4) == 0 ? STRATA_OWNER_MPI
                                                                 : STRATA_OWNER_APPLICATION;
    }
    int function = function_find(symbol, &shifted);
    /* A C program may well have an mpi_init of its own. */
    if (function != NO_FUNCTION && strcmp(symbol, function_name(function)) == 0)
        return STRATA_OWNER_TOOL;
    return STRATA_OWNER_APPLICATION;
}
