/* Walks the inlined frames at an address, outwards to the application's own. */
#include "tool/report/symbols/source.h"

#include "tool/report/base/heap.h"
#include "tool/report/base/uri.h"
#include "tool/report/symbols/function_name.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char *const foreign_files[] = {
    "/usr/include/*", "/usr/local/include/*", "/usr/lib/*",       "/usr/lib64/*", "*/include/c++/*",
    "*/lib/clang/*",  "*/lib/gcc/*",          "*/ompi/mpi/cxx/*", "*/mpicxx.h",   NULL,
};

static const char *const foreign_functions[] = {
    "MPI::*", "PMPI::*", "std::*", "__gnu_cxx::*", "__clang_call_terminate", NULL};

static bool matches(const char *text, const char *const *patterns)
{
    for (; text != NULL && *patterns != NULL; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *relative_to(const char *folder, const char *path)
{
    size_t length = folder != NULL ? strlen(folder) : 0;
    if (length > 0 && strncmp(path, folder, length) == 0 && path[length] == '/')
        path += length + 1;
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path;
}

/* libdw puts the compiler's working directory before some names. This gives back the name that the
 * compiler was given, and names headers in the same manner. */
static const char *as_given(unit_t *unit, const char *path)
{
    const char *folder = text_of(&unit->lines, DW_AT_comp_dir);
    const char *source = text_of(&unit->tree, DW_AT_name);
    const char *relative = relative_to(folder, path);
    if (source != NULL && strcmp(relative, relative_to(folder, source)) == 0)
        return source;
    return source != NULL && source[0] == '/' ? path : relative;
}

static const char *source_of(unit_t *unit, const char *path, pool_t *pool)
{
    const char *folder = text_of(&unit->lines, DW_AT_comp_dir);
    char *whole = path[0] != '/' && folder != NULL
                      ? heap_format("%s/%s", folder, relative_to(folder, path))
                      : heap_format("%s", path);
    const char *source = pool_take(pool, uri_encode(whole));
    free(whole);
    return source;
}

typedef struct position {
    const char *path;
    Dwarf_Word line;
} position_t;

static position_t position_of_address(unit_t *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line;
    if (address < unit->discarded_end || row == NULL || dwarf_lineno(row, &line) != 0 || line < 0)
        return (position_t){0};
    return (position_t){dwarf_linesrc(row, NULL, NULL), (Dwarf_Word)line};
}

static position_t position_of_call(unit_t *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(&unit->lines, &files, NULL) != 0)
        return (position_t){0};
    return (position_t){dwarf_filesrc(files, file, NULL, NULL), line};
}

/* Moves to the block or inlined function within `scope` that holds the address. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, scope)
    {
        if (dwarf_tag(&die) != DW_TAG_subprogram && dwarf_haspc(&die, address) > 0) {
            *scope = die;
            return true;
        }
    }
    return false;
}

/* Lists the function and those inlined into it at the address, outermost first. */
static size_t list_frames(Dwarf_Die scope, uint64_t address, Dwarf_Die frames[DIE_DEPTH_LIMIT])
{
    size_t count = 0;
    frames[count++] = scope;
    while (count < DIE_DEPTH_LIMIT && enter_scope(&scope, address))
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            frames[count++] = scope;
    return count;
}

static place_t make_place(unit_t *unit, const char *function, position_t position, pool_t *pool)
{
    place_t place = {.function = function};
    place.application =
        !matches(position.path, foreign_files) && !matches(function, foreign_functions);
    /* With no lines, the user's lambda cannot be told from the template that it is inlined into. */
    place.application |=
        position.path == NULL && function != NULL && strstr(function, "{lambda") != NULL;
    /* Line 0 marks code that the compiler merged from several lines. */
    if (position.path != NULL && position.line > 0 && position.line <= UINT32_MAX) {
        place.file = pool_text(pool, as_given(unit, position.path));
        place.line = (uint32_t)position.line;
        place.source = source_of(unit, position.path, pool);
    }
    return place;
}

static bool is_region(Dwarf_Die *function)
{
    return function_is_region(function_symbol_of_die(function));
}

static bool is_same_file(unit_t *unit, const char *a, const char *b)
{
    return strcmp(as_given(unit, a), as_given(unit, b)) == 0;
}

/* dwarf_decl_file takes DWARF 5's file 0, which clang uses, for none. */
static const char *file_of_declaration(unit_t *unit, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) != 0 ||
        dwarf_getsrcfiles(&unit->lines, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, file, NULL, NULL);
}

/* clang numbers its regions, but gives the code that starts one the line of the directive. The
 * region is declared on that line too, or if it is a "_debug__" one, on the first of its body. */
static bool move_to_holder(unit_t *unit, Dwarf_Die *region)
{
    Dwarf_Lines *rows;
    size_t count;
    int last, best = 0, line, other;
    const char *file = file_of_declaration(unit, region);
    if (dwarf_decl_line(region, &last) != 0 || dwarf_getsrclines(&unit->lines, &rows, &count) != 0)
        return false;
    int declared = last;
    last -= strstr(function_symbol_of_die(region), "_debug__") != NULL;
    for (size_t i = 0; i < count && best < last; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address;
        if (dwarf_lineno(row, &line) != 0 || line <= best || line > last ||
            dwarf_lineaddr(row, &address) != 0)
            continue;
        const char *path = dwarf_linesrc(row, NULL, NULL);
        Dwarf_Die *function = debug_index_function(unit, address), frames[DIE_DEPTH_LIMIT];
        if (function == NULL || (file != NULL && path != NULL && !is_same_file(unit, file, path)))
            continue;
        Dwarf_Die *inner = &frames[list_frames(*function, address, frames) - 1];
        if (dwarf_decl_line(inner, &other) == 0 && other <= declared - is_region(inner)) {
            *region = *inner;
            best = line;
        }
    }
    return best > 0;
}

static const char *name_of(unit_t *unit, Dwarf_Die function, pool_t *pool)
{
    /* Each move is to an earlier line. */
    for (const char *symbol; (symbol = function_symbol_of_die(&function)) != NULL &&
                             strstr(symbol, ".omp_") != NULL && move_to_holder(unit, &function);)
        continue;
    char *name = function_name_of_die(&function);
    return name != NULL ? pool_take(pool, name) : NULL;
}

size_t source_frames(binary_t *binary, uint64_t address, pool_t *pool,
                     source_frame_t frames[DIE_DEPTH_LIMIT])
{
    const char *symbol = symbol_table_name(&binary->table, address);
    const char *outermost = symbol ? pool_take(pool, function_name_of_symbol(symbol)) : NULL;
    unit_t *unit = debug_index_unit(&binary->index, address);
    position_t position = unit != NULL ? position_of_address(unit, address) : (position_t){0};
    Dwarf_Die *function = unit != NULL ? debug_index_function(unit, address) : NULL;
    if (function == NULL) {
        frames[0] = (source_frame_t){make_place(unit, outermost, position, pool),
                                     function_is_region(symbol)};
        return 1;
    }

    Dwarf_Die dies[DIE_DEPTH_LIMIT];
    size_t count = list_frames(*function, address, dies);
    for (size_t i = count; i-- > 0;) {
        const char *name = name_of(unit, dies[i], pool);
        name = name == NULL && i == 0 ? outermost : name;
        frames[i] = (source_frame_t){make_place(unit, name, position, pool), is_region(&dies[i])};
        position = position_of_call(unit, &dies[i]);
    }
    return count;
}

place_t source_place(binary_t *binary, uint64_t address, pool_t *pool)
{
    source_frame_t frames[DIE_DEPTH_LIMIT];
    place_t place = {0};
    for (size_t i = 0, count = source_frames(binary, address, pool, frames); i < count; i++)
        if (i == 0 || frames[i].place.application)
            place = frames[i].place;
    return place;
}

bool source_covers(binary_t *binary, uint64_t address)
{
    return debug_index_unit(&binary->index, address) != NULL;
}
