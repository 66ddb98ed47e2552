/* Chooses between a tool's own file and a copy, and binds it before its constructors run. */
#include "core/preloaded/load.h"

#include "core/chain/library.h"
#include "core/chain/message.h"
#include "core/loader/owner.h"
#include "core/preloaded/adapter.h"
#include "core/preloaded/copy.h"
#include "core/preloaded/early.h"
#include "core/preloaded/imports.h"
#include "core/preloaded/members.h"
#include "core/preloaded/prefix.h"
#include "patcher/mpi_family.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum {
    GROUP_MAX = 64
};

/* The files of the layer that is being loaded: the tool, then copies of its libraries. */
static struct {
    layer_t *layer;
    const char *paths[GROUP_MAX];
    const void *originals[GROUP_MAX];
    size_t count;
    const char *adapter; /* one of the paths, or NULL */
    size_t images_before;
} group;

const layer_t *load_current(void)
{
    return group.layer;
}

static void open_file(const char *path, elf_file_t *file)
{
    elf_file_status_t status = elf_file_open(path, file);
    if (status != ELF_FILE_OK)
        message_stop(group.layer, "keep the file in place while the job runs", "%s %s", path,
                     elf_file_problem(status));
}

static const char *copy_file(const char *path, elf_file_t *file)
{
    const char *copy = copy_instance(path, file);
    if (copy == NULL)
        message_stop(group.layer, "set TMPDIR to a directory with room, from which code may run",
                     "cannot make a private copy of %s: %s", path, strerror(errno));
    return copy;
}

/* A library that makes MPI calls for one layer cannot do so for another: the chain would loop. */
static void copy_shared_members(const elf_file_t *file)
{
    for (size_t i = 0; i < file->dynamic_count; i++) {
        const image_t *member = NULL;
        if (file->dynamic[i].d_tag == DT_NEEDED)
            member = members_find(elf_file_name(file, file->dynamic[i].d_un.d_val));
        for (size_t k = 0; member != NULL && k < group.count; k++)
            if (group.originals[k] == member->dynamic)
                member = NULL;
        if (member == NULL)
            continue;
        if (group.count == GROUP_MAX)
            message_stop(group.layer, "link some of them together",
                         "%s needs more than %d libraries that call MPI", group.layer->plan->name,
                         GROUP_MAX);
        elf_file_t needed;
        open_file(member->path, &needed);
        group.originals[group.count] = member->dynamic;
        group.paths[group.count++] = copy_file(member->path, &needed);
        copy_shared_members(&needed);
        elf_file_close(&needed);
    }
}

static bool lacks_name(const image_t *image, void *name)
{
    if (image_answers_to(image, *(const char **)name))
        *(const char **)name = NULL;
    return *(const char **)name != NULL;
}

/* A module may be linked with libpnmpi, but its adapter has all that it wants from there. The real
 * one need not be on the search path, and being a filter it would reorder the loader's list. */
static void stand_in_for_libpnmpi(const elf_file_t *tool)
{
    for (size_t i = 0; i < tool->dynamic_count; i++) {
        const char *name = elf_file_name(tool, tool->dynamic[i].d_un.d_val);
        if (tool->dynamic[i].d_tag != DT_NEEDED || fnmatch("libpnmpi*.so.1", name, 0) != 0)
            continue;
        image_visit(lacks_name, &name);
        if (name != NULL)
            early_stand_in(name);
    }
}

static void add_adapter(const elf_file_t *tool)
{
    static char original[PATH_MAX];
    group.adapter = NULL;
    group.layer->pnmpi = adapter_use_of(tool);
    if (group.layer->pnmpi == PNMPI_USE_NONE)
        return;
    bool first = original[0] == '\0';
    elf_file_t file;
    snprintf(original, sizeof(original), "%s/" PNMPI_ADAPTER, prefix_find());
    open_file(original, &file);
    group.adapter = first ? original : copy_file(original, &file);
    group.originals[group.count] = NULL;
    group.paths[group.count++] = group.adapter;
    elf_file_close(&file);
}

/* Makes optional, in memory, the functions that the library lacks and the loader would insist on.
 * Returns whether there were any. */
static bool weaken_missing_imports(elf_file_t *file)
{
    bool any = false;
    for (size_t i = 1; i < file->symbol_count; i++) {
        ElfW(Sym) *symbol = &file->symbols[i];
        bool shifted;
        int function = function_find(elf_file_name(file, symbol->st_name), &shifted);
        if (symbol->st_shndx == SHN_UNDEF && ELF_SYMBOL_BINDING(symbol) != STB_WEAK && shifted &&
            elf_file_name(file, symbol->st_name)[0] == 'P' && function != NO_FUNCTION &&
            function < C_FUNCTIONS &&
            image_definition(library_image(), elf_file_name(file, symbol->st_name)) == NULL) {
            symbol->st_info = ELF_SYMBOL_INFO(STB_WEAK, ELF_SYMBOL_TYPE(symbol));
            any = true;
        }
    }
    return any;
}

static bool refuse_second_library(const image_t *image, void *context)
{
    (void)context;
    if (image->position < group.images_before || !owner_is_library(image))
        return true;
    const char *family = mpi_family_of_library(image_soname(image));
    message_stop(group.layer, "rebuild the tool with the program's mpicc",
                 "%s was built for %s (%s), but the program uses %s (%s)", group.layer->plan->name,
                 mpi_family_title(family != NULL ? family : "unknown"), image_soname(image),
                 mpi_family_title(library_family()), image_soname(library_image()));
}

static void prepare_group(void)
{
    image_visit(refuse_second_library, NULL);
    members_take_new(group.layer, group.images_before, group.count);
    adapter_attach(group.layer, group.adapter);
    members_bind_own(group.layer, group.count > 1);
    imports_read_wrappers(group.layer);
    imports_bind(group.layer, true);
}

static void load_group(void)
{
    group.images_before = image_count();
    const char *problem = early_load(group.paths, group.count, prepare_group);
    if (problem == NULL && group.layer->member_count > 0)
        return;
    const char *hint = "check it with `ldd -r`, and that it was built with the program's mpicc";
    if (problem == NULL)
        problem = "the loader took it for a file that it had already";
    if (strstr(problem, "static TLS") != NULL)
        hint = "start the job with `strata run`, or set "
               "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=65536";
    message_stop(group.layer, hint, "cannot load %s: %s", group.layer->plan->name, problem);
}

void load_layer(layer_t *layer)
{
    const char *path = layer->plan->path;
    image_t loaded;
    bool is_loaded = members_image_of_file(path, &loaded);
    group.layer = layer;
    if (is_loaded && chain_owner_of(&loaded) == NULL) {
        /* The program links it, and may call its other functions: this instance is that one. */
        members_take_loaded(layer, &loaded);
        imports_read_wrappers(layer);
        imports_bind(layer, false);
    } else {
        elf_file_t file;
        open_file(path, &file);
        /* Built-in modules are linked to be bound at once, and a plain tool need not be. */
        bool changed = layer->plan->module != NULL && weaken_missing_imports(&file);
        group.paths[0] = is_loaded || changed ? copy_file(path, &file) : path;
        group.count = 1;
        stand_in_for_libpnmpi(&file);
        add_adapter(&file);
        copy_shared_members(&file);
        elf_file_close(&file);
        load_group();
    }
    if (layer->plan->module != NULL)
        layer->module = image_address_of(&layer->members[0], "strata_module_descriptor");
    group.layer = NULL;
}
