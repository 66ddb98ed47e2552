/* Learns from a tool's or module's file what it is, without loading it. */
#include "config/binary.h"

#include "config/names.h"
#include "config/value.h"
#include "patcher/mpi_family.h"

#include <string.h>

enum {
    OPTION_LIMIT = 1024,
    CONFIG_SIZE_LIMIT = 1 << 20
};

typedef struct reader {
    config_arena_t *arena;
    elf_file_t file;
    const char *flaw; /* of the descriptor */
} reader_t;

/* Copies the string that the pointer at `address` leads to. */
static const char *read_string(reader_t *reader, uint64_t address, const char *otherwise)
{
    uint64_t target = elf_file_pointer(&reader->file, address);
    if (target == 0)
        return otherwise;
    const char *text = elf_file_string(&reader->file, target);
    if (text == NULL) {
        reader->flaw = "a string lies outside the file";
        return otherwise;
    }
    return config_copy(reader->arena, text, strlen(text));
}

static bool is_list(const strata_option_t *option)
{
    return option->type == STRATA_OPT_COUNTS || option->type == STRATA_OPT_WORDS ||
           option->type == STRATA_OPT_STACKS;
}

static const char *flaw_of_option(const strata_module_t *module, const strata_option_t *option)
{
    const config_type_t *type = config_type(option->type);
    if (type == NULL)
        return "has a type that this version of Strata does not know";
    if (option->offset > module->config_size || type->size > module->config_size - option->offset)
        return "lies outside config_size";
    if (option->type == STRATA_OPT_CHOICE && option->choices == NULL)
        return "has no choices";

    bool partnered = option->parallels == NULL;
    for (const strata_option_t *other = module->options; other->name != NULL; other++) {
        if (!partnered && strcmp(other->name, option->parallels) == 0)
            partnered = is_list(option) && is_list(other);
        if (other >= option)
            continue;
        if (strcmp(other->name, option->name) == 0)
            return "is declared twice";
        if (other->offset < option->offset + type->size &&
            option->offset < other->offset + config_type(other->type)->size)
            return "shares its field with another";
    }
    return partnered ? NULL : "parallels something that is not a list";
}

static const strata_option_t *read_options(reader_t *reader, uint64_t address)
{
    strata_option_t *options = NULL;
    for (size_t count = 0;; count++, address += sizeof(*options)) {
        options = config_grow(reader->arena, options, count, sizeof(*options));
        if (address == 0)
            return options;
        const void *stored = elf_file_at(&reader->file, address, sizeof(*options));
        if (stored == NULL || count > OPTION_LIMIT) {
            reader->flaw = "its option table does not end with {0}";
            return options;
        }
        const char *name = read_string(reader, address + offsetof(strata_option_t, name), NULL);
        if (name == NULL)
            return options;

        strata_option_t *option = memcpy(&options[count], stored, sizeof(*options));
        option->name = name;
        option->fallback = read_string(reader, address + offsetof(strata_option_t, fallback), NULL);
        option->help = read_string(reader, address + offsetof(strata_option_t, help), "");
        option->choices = read_string(reader, address + offsetof(strata_option_t, choices), NULL);
        option->parallels =
            read_string(reader, address + offsetof(strata_option_t, parallels), NULL);
    }
}

/* A module built against older headers has a shorter descriptor, and a newer one a longer. */
static void read_members(reader_t *reader, uint64_t address, strata_module_t *module)
{
    size_t size = module->size;
    const void *stored = elf_file_at(&reader->file, address, size);
    if (stored == NULL || size < offsetof(strata_module_t, summary) || size % sizeof(void *) != 0) {
        reader->flaw = "its size is wrong";
        return;
    }
    size_t data_size = offsetof(strata_module_t, open);
    memcpy(module, stored, size < data_size ? size : data_size);

    module->name = read_string(reader, address + offsetof(strata_module_t, name), NULL);
    module->mpi = read_string(reader, address + offsetof(strata_module_t, mpi), NULL);
    size_t summary = offsetof(strata_module_t, summary);
    size_t needs = offsetof(strata_module_t, needs);
    size_t options = offsetof(strata_module_t, options);
    module->summary = summary < size ? read_string(reader, address + summary, "") : "";
    module->needs = needs < size ? read_string(reader, address + needs, "") : "";
    module->options = read_options(
        reader, options < size ? elf_file_pointer(&reader->file, address + options) : 0);
}

static void check_members(reader_t *reader, const strata_module_t *module)
{
    if (module->name == NULL)
        reader->flaw = "it has no name";
    else if (module->config_size > CONFIG_SIZE_LIMIT)
        reader->flaw = "config_size is above 1 MiB";
    else if (module->scope != STRATA_SCOPE_RUN && module->scope != STRATA_SCOPE_PROCESS)
        reader->flaw = "its scope is unknown";
    for (const strata_option_t *option = module->options; option->name && !reader->flaw; option++) {
        const char *flaw = flaw_of_option(module, option);
        if (flaw != NULL)
            reader->flaw = config_format(reader->arena, "option '%s' %s", option->name, flaw);
    }
}

static bool read_descriptor(reader_t *reader, uint64_t address, config_origin_t origin,
                            config_binary_t *binary, config_error_t *error)
{
    strata_module_t *module = config_allocate(reader->arena, sizeof(*module));
    const void *header = elf_file_at(&reader->file, address, offsetof(strata_module_t, name));
    if (header != NULL)
        memcpy(module, header, offsetof(strata_module_t, name));
    if (header != NULL && module->abi != STRATA_ABI) {
        config_fail(error, origin, "%s was built for module ABI %u, but this Strata has ABI %d",
                    binary->path, module->abi, STRATA_ABI);
        return config_hint(error, "rebuild it with the headers in `strata path include`");
    }

    read_members(reader, address, module);
    if (reader->flaw == NULL)
        check_members(reader, module);
    if (reader->flaw != NULL) {
        config_fail(error, origin, "%s has a bad STRATA_MODULE: %s", binary->path, reader->flaw);
        return config_hint(error, "correct the module's source and rebuild it");
    }
    binary->module = module;
    binary->mpi = module->mpi;
    return true;
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts != NULL && !config_starts_with(text, *starts))
        starts++;
    return *starts != NULL;
}

/* A thin library may keep its wrappers in a dependency, or set them up from a constructor. */
static bool might_be_a_tool(const elf_file_t *file)
{
    static const char *const signs[] = {"MPI_",  "MPIX_",  "mpi_",    "mpix_", "PMPI",   "pmpi",
                                        "XMPI_", "PNMPI_", "strata_", "dlsym", "dlopen", NULL};
    static const char *const runtime[] = {"libc.so",      "libm.so",     "libdl.so",
                                          "librt.so",     "ld-linux",    "libpthread.so",
                                          "libstdc++.so", "libgcc_s.so", NULL};
    for (size_t i = 0; i < file->symbol_count; i++)
        if (starts_with_any(elf_file_name(file, file->symbols[i].st_name), signs))
            return true;
    for (size_t i = 0; i < file->dynamic_count; i++) {
        if (file->dynamic[i].d_tag != DT_NEEDED)
            continue;
        const char *name = elf_file_name(file, file->dynamic[i].d_un.d_val);
        if (!starts_with_any(name, runtime) && mpi_family_of_library(name) == NULL)
            return true;
    }
    return false;
}

static bool read_tool(const elf_file_t *file, config_origin_t origin, config_binary_t *binary,
                      config_error_t *error)
{
    const char *soname = elf_file_name(file, elf_file_dynamic(file, DT_SONAME));
    bool is_mpi = mpi_family_of_library(soname) != NULL;
    if (is_mpi || elf_file_definition(file, "strata_service_publish") != NULL) {
        config_fail(error, origin, "%s is %s, not a tool", binary->path,
                    is_mpi ? "an MPI library" : "Strata's own library");
        return config_hint(error, "leave it out; it is part of every chain");
    }
    if (!might_be_a_tool(file)) {
        config_fail(error, origin,
                    "%s is not an MPI tool: it exports no MPI function, "
                    "STRATA_MODULE or PNMPI_ hook",
                    binary->path);
        return config_hint(error, "check the path; if it is your tool, see that its wrappers have "
                                  "C linkage and default visibility");
    }
    binary->mpi = mpi_family_of_tool(file);
    return true;
}

/* PnMPI's switches declare nothing, so what they call is the only sign. */
static bool imports_routing(const elf_file_t *file)
{
    static const char *const signs[] = {"PNMPI_Service_GetStackByName", "PNMPI_Service_ChangeStack",
                                        "strata_stack_find", NULL};
    for (size_t i = 0; i < file->symbol_count; i++) {
        const char *name = elf_file_name(file, file->symbols[i].st_name);
        if (file->symbols[i].st_shndx == SHN_UNDEF &&
            (starts_with_any(name, signs) || strstr(name, "_NewStack") != NULL))
            return true;
    }
    return false;
}

static bool read_and_close(reader_t *reader, const char *path, config_origin_t origin,
                           config_binary_t *binary, config_error_t *error)
{
    *binary = (config_binary_t){.path = path, .may_route = imports_routing(&reader->file)};
    const ElfW(Sym) *symbol = elf_file_definition(&reader->file, "strata_module_descriptor");
    bool sound = symbol != NULL ? read_descriptor(reader, symbol->st_value, origin, binary, error)
                                : read_tool(&reader->file, origin, binary, error);
    elf_file_close(&reader->file);
    return sound;
}

bool config_binary_read(config_arena_t *arena, const char *path, config_origin_t origin,
                        config_binary_t *binary, config_error_t *error)
{
    reader_t reader = {.arena = arena};
    elf_file_status_t status = elf_file_open(path, &reader.file);
    if (status != ELF_FILE_OK) {
        config_fail(error, origin, "%s %s", path, elf_file_problem(status));
        if (status == ELF_FILE_UNREADABLE)
            return config_hint(error, "check the file's permissions");
        if (status == ELF_FILE_ARCHIVE)
            return config_hint(error, "if it was compiled with -fPIC, link it: mpicc -shared -o "
                                      "tool.so -Wl,--whole-archive FILE -Wl,--no-whole-archive");
        return config_hint(error, "a tool is a shared object: build it with mpicc -shared -fPIC");
    }

    return read_and_close(&reader, path, origin, binary, error);
}

bool config_binary_read_linked(config_arena_t *arena, const char *path, const char *object,
                               config_origin_t origin, config_binary_t *binary,
                               config_error_t *error)
{
    reader_t reader = {.arena = arena};
    elf_file_status_t status = elf_file_open_object(object, &reader.file);
    if (status != ELF_FILE_OK)
        return config_fail(error, origin, "%s, once linked, %s", path, elf_file_problem(status));
    return read_and_close(&reader, path, origin, binary, error);
}
