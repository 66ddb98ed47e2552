/* Copies each part of the chain, and renames its symbols. */
#include "tool/prelink/objects.h"

#include "tool/prelink/own_calls.h"

#include <string.h>

#define CORE_OBJECT "lib/strata/prelinked-core.o"
#define RUNTIME_ARCHIVE "lib/strata/pnmpi-runtime.a"

const char *objects_combine(work_t *work, const char *archive, config_names_t imports,
                            const char **problem)
{
    const char *object = work_path(work, ".o");
    /* C++ groups would be merged across instances, whatever their symbols are called. */
    config_names_t command = work_command(work, work->ld, "-r", "--force-group-allocation", "-o",
                                          object, "--whole-archive", archive, NULL);
    for (size_t i = 0; i < imports.count; i++)
        config_names_add(work->arena, &command,
                         config_format(work->arena, "-u%s", imports.items[i]));
    return work_try(work, command, problem) == 0 ? object : NULL;
}

static const char *copy_of(work_t *work, const char *archive, config_names_t imports)
{
    const char *problem;
    const char *object = objects_combine(work, archive, imports, &problem);
    if (object == NULL)
        work_fail("check that Strata is installed whole, and for this processor", "%.*s",
                  (int)strcspn(problem, "\n"), problem);
    return object;
}

static const char *installed(const prelink_t *link, const char *name)
{
    return config_format(link->work->arena, "%s/%s", link->prefix, name);
}

/* Says what the tool would do under a preload, and cannot here. */
static void warn_of_losses(const prelink_t *link, const unit_t *unit)
{
    const char *loss = NULL;
    bool wraps = false, forwards = false, fortran = false;
    for (size_t i = 0; i < unit->symbols.count; i++) {
        const symbol_t *symbol = &unit->symbols.items[i];
        bool is_mpi = names_function(link, symbol->name) != NULL;
        wraps |= is_mpi && symbol->defined;
        forwards |= is_mpi && !symbol->defined && symbols_define(unit->symbols, symbol->name + 1);
        fortran |=
            symbol->defined && symbol->name[0] == 'm' && symbols_define(link->core, symbol->name);
    }
    if (wraps && !forwards && symbols_import(unit->symbols, "dlsym"))
        loss = "seems to find the next function with dlsym, which skips the layers below it";
    else if (fortran && !wraps)
        loss = "wraps only Fortran functions, and will not be called";
    if (loss != NULL)
        fprintf(stderr, "strata: warning: %s %s\n", unit->plan->path, loss);
}

void objects_read(prelink_t *link)
{
    config_arena_t *arena = link->work->arena;
    link->core = symbols_read(arena, installed(link, CORE_OBJECT));
    link->units = config_allocate(arena, (link->plan->layer_count + 1) * sizeof(unit_t));
    for (size_t i = 0; i < link->plan->layer_count; i++) {
        unit_t *unit = &link->units[i];
        *unit = (unit_t){.plan = &link->plan->layers[i], .position = i};
        unit->object = copy_of(link->work, unit->plan->path, (config_names_t){0});
        unit->symbols = symbols_read(arena, unit->object);
        for (size_t k = 0; k < unit->symbols.count; k++) {
            const symbol_t *symbol = &unit->symbols.items[k];
            pnmpi_use_t use = pnmpi_use_of_symbol(symbol->name, symbol->defined);
            unit->pnmpi = use > unit->pnmpi ? use : unit->pnmpi;
        }
        warn_of_losses(link, unit);
        link->marking |= symbols_import(unit->symbols, "strata_caller_enable") ||
                         symbols_import(unit->symbols, "PNMPI_Service_GetReturnAddress") ||
                         symbols_import(unit->symbols, "PNMPI_Service_GetFunctionAddress");
        if (unit->pnmpi != PNMPI_USE_NONE && link->adapter.count == 0) {
            link->adapter = symbols_read(arena, installed(link, PNMPI_ADAPTER_ARCHIVE));
            link->runtime = symbols_read(arena, installed(link, RUNTIME_ARCHIVE));
        }
    }
}

static void add_pair(const prelink_t *link, config_names_t *renames, const char *old,
                     const char *new)
{
    config_names_add(link->work->arena, renames, old);
    config_names_add(link->work->arena, renames, new);
}

/* The adapter's function that the unit means by an import, or NULL. */
static const char *in_adapter(const prelink_t *link, const unit_t *unit, const char *import)
{
    const char *function = names_function(link, import);
    const char *name = import;
    if (function == import && unit->pnmpi == PNMPI_USE_MOVING)
        name = config_format(link->work->arena, PNMPI_ADAPTER_AGAIN "%s", function);
    else if (function != NULL && function != import && unit->pnmpi >= PNMPI_USE_TRACKED)
        name = config_format(link->work->arena, "X%s", function);
    else if (function != NULL || unit->pnmpi == PNMPI_USE_NONE)
        return NULL;
    return symbols_define(link->adapter, name) ? names_of_adapter(link, unit, name) : NULL;
}

typedef struct changes {
    config_names_t renames;
    config_names_t optional; /* functions that the library lacks */
    config_names_t detours;
    own_call_t *own_calls;
} changes_t;

/* A module makes its own calls through strata_function_quiet, and needs none. */
static void add_detour(prelink_t *link, const unit_t *unit, const char *import, changes_t *changes)
{
    config_arena_t *arena = link->work->arena;
    const char *function = names_function(link, import);
    detour_t detour = {config_format(arena, "strata_%zuq_%s", unit->position, import), function,
                       names_next(link, unit, function, false),
                       names_next(link, unit, function, true)};
    if (unit->plan->module != NULL || detour.quiet == NULL ||
        strcmp(detour.usual, detour.quiet) == 0)
        return;
    link->detours = config_grow(arena, link->detours, link->detour_count, sizeof(detour));
    link->detours[link->detour_count++] = detour;
    changes->own_calls =
        config_grow(arena, changes->own_calls, changes->detours.count, sizeof(own_call_t));
    changes->own_calls[changes->detours.count] = (own_call_t){import, function, detour.name};
    config_names_add(arena, &changes->detours, detour.name);
}

static void change_import(prelink_t *link, const unit_t *unit, const char *import,
                          changes_t *changes)
{
    const char *function = names_function(link, import);
    const char *target = in_adapter(link, unit, import);
    if (target == NULL && function != NULL && strcmp(import, "MPI_Pcontrol") != 0) {
        target = names_next(link, unit, function, false);
        if (target != NULL)
            add_detour(link, unit, import, changes);
        else if (function != import)
            config_names_add(link->work->arena, &changes->optional, import);
    }
    if (target != NULL)
        add_pair(link, &changes->renames, import, target);
}

static const char *write_unit(prelink_t *link, const unit_t *unit)
{
    changes_t changes = {0};
    for (size_t i = 0; i < unit->symbols.count; i++) {
        const char *name = unit->symbols.items[i].name;
        if (unit->symbols.items[i].defined)
            add_pair(link, &changes.renames, name, names_of_unit(link, unit, name));
        else
            change_import(link, unit, name, &changes);
    }
    const char *object = unit->object;
    if (changes.detours.count > 0) {
        object = copy_of(link->work, object, changes.detours);
        if (!own_calls_redirect(object, changes.own_calls, changes.detours.count))
            work_fail("set TMPDIR to a directory with room", "cannot rewrite a copy of %s",
                      unit->plan->path);
    }
    work_mark(link->work, object, "--weaken-symbols", changes.optional);
    work_rename(link->work, object, changes.renames);
    return object;
}

/* The unit's adapter, or with no unit the runtime that all adapters share. */
static const char *write_pnmpi_part(const prelink_t *link, const unit_t *unit)
{
    symbols_t symbols = unit != NULL ? link->adapter : link->runtime;
    config_names_t renames = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i].name;
        if (unit != NULL && symbols.items[i].defined)
            add_pair(link, &renames, name, names_of_adapter(link, unit, name));
        else if (symbols_define(link->runtime, name))
            add_pair(link, &renames, name, names_of_runtime(link, name));
    }
    const char *archive = installed(link, unit != NULL ? PNMPI_ADAPTER_ARCHIVE : RUNTIME_ARCHIVE);
    const char *object = copy_of(link->work, archive, (config_names_t){0});
    work_rename(link->work, object, renames);
    return object;
}

static bool is_in_a_binding(const prelink_t *link, const char *name)
{
    for (size_t i = 0; i < link->trial.binding_count; i++)
        if (symbols_define(link->trial.bindings[i].symbols, name))
            return true;
    return false;
}

/* Entry points that the program can do without are hidden, so that it calls past them. */
static const char *write_core(const prelink_t *link)
{
    config_names_t hidden = {0};
    for (size_t i = 0; i < link->core.count; i++) {
        const char *name = link->core.items[i].name;
        if (link->core.items[i].defined && strncasecmp(name, "mpi", 3) == 0 &&
            !(name[0] == 'M' ? names_is_stubbed(link, name) : is_in_a_binding(link, name)))
            config_names_add(link->work->arena, &hidden, name);
    }
    const char *object = copy_of(link->work, installed(link, CORE_OBJECT), (config_names_t){0});
    work_mark(link->work, object, "--localize-symbols", hidden);
    return object;
}

/* A static binding is copied, so that our entry points lead to it and its C calls to the gates. The
 * core does the same to a shared one as the program starts. */
static const char *write_static_binding(const prelink_t *link, const binding_t *binding)
{
    config_names_t renames = {0};
    for (size_t i = 0; i < binding->symbols.count; i++) {
        const symbol_t *symbol = &binding->symbols.items[i];
        const char *function = names_function(link, symbol->name);
        if (!symbol->defined && function != NULL && symbols_define(link->core, function))
            add_pair(link, &renames, symbol->name,
                     config_format(link->work->arena, "strata_gate_%s", function));
        else if (symbol->defined && symbol->name[0] == 'm' &&
                 symbols_define(link->core, symbol->name))
            add_pair(link, &renames, symbol->name, names_of_binding(link, symbol->name));
    }
    const char *archive = work_path(link->work, ".a");
    work_run(link->work,
             work_command(link->work, link->work->objcopy, binding->path, archive, NULL));
    work_rename(link->work, archive, renames);
    return archive;
}

static void add_binding(const prelink_t *link, const binding_t *binding, config_names_t *words)
{
    config_arena_t *arena = link->work->arena;
    if (binding->symbols.archive) {
        config_names_add(arena, words, write_static_binding(link, binding));
        return;
    }
    /* The program's calls now end at our entry points, and would not keep the library in. */
    config_names_add(arena, words, "-Wl,--push-state,--no-as-needed");
    config_names_add(arena, words, binding->path);
    config_names_add(arena, words, "-Wl,--pop-state");
}

/* The core comes after the layers, so that their constructors have run when it opens them. */
config_names_t objects_write(prelink_t *link)
{
    config_arena_t *arena = link->work->arena;
    config_names_t words = {0};
    if (link->runtime.count > 0)
        config_names_add(arena, &words, write_pnmpi_part(link, NULL));
    for (size_t i = link->plan->layer_count; i-- > 0;) {
        if (link->units[i].pnmpi != PNMPI_USE_NONE)
            config_names_add(arena, &words, write_pnmpi_part(link, &link->units[i]));
        config_names_add(arena, &words, write_unit(link, &link->units[i]));
    }
    config_names_add(arena, &words, write_core(link));
    for (size_t i = 0; i < link->trial.binding_count; i++)
        add_binding(link, &link->trial.bindings[i], &words);
    return words;
}
