/* Undoes what compilers do to the names of functions. */
#include "tool/report/symbols/function_name.h"

#include "tool/report/base/heap.h"
#include "tool/report/symbols/debug_index.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    ORIGIN_LIMIT = 16
};

typedef char *(*demangler_t)(const char *symbol, char *buffer, size_t *size, int *status);

/* The C++ runtime is opened only when needed, so that Strata runs on a machine without one. */
static char *demangle(const char *symbol)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
    static demangler_t demangler;
    static size_t tried;
    while (demangler == NULL && tried < sizeof(runtimes) / sizeof(runtimes[0])) {
        void *runtime = dlopen(runtimes[tried++], RTLD_LAZY | RTLD_LOCAL);
        if (runtime != NULL)
            demangler = (demangler_t)dlsym(runtime, "__cxa_demangle");
    }
    int status;
    return demangler != NULL ? demangler(symbol, NULL, NULL, &status) : NULL;
}

/* Cuts "(int, char) const" off the end. */
static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');
    for (int depth = 0; at != NULL && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

/* Cuts the "void " off an instance of a template. */
static void drop_result(char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at != '\0' && strncmp(at, "operator", 8) != 0; at++) {
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (depth == 0 && *at == ' ' && strncmp(at, " const::", 8) != 0)
            start = at + 1;
    }
    memmove(name, start, strlen(start) + 1);
}

char *function_name_of_symbol(const char *symbol)
{
    /* The suffixes of clones and regions: .part.0, .constprop.1, .cold, ._omp_fn.2. */
    size_t length = symbol[0] == '.' ? strlen(symbol) : strcspn(symbol, ".@");
    char *name = heap_copy(symbol, length);

    char *demangled = strncmp(name, "_Z", 2) == 0 ? demangle(name) : NULL;
    if (demangled != NULL) {
        free(name);
        drop_parameters(demangled);
        drop_result(demangled);
        return demangled;
    }
    if (strcmp(name, "MAIN__") == 0)
        name[strlen("MAIN")] = '\0';
    /* gfortran's __module_MOD_procedure */
    const char *marker = strncmp(name, "__", 2) == 0 ? strstr(name, "_MOD_") : NULL;
    if (marker != NULL)
        memmove(name, marker + 5, strlen(marker + 5) + 1);
    return name;
}

const char *function_symbol_of_die(Dwarf_Die *function)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(function, names[i], &attribute));
        if (name != NULL)
            return name;
    }
    return NULL;
}

Dwarf_Die function_declaration(Dwarf_Die *function)
{
    Dwarf_Die die = *function, next;
    for (int i = 0; i < ORIGIN_LIMIT; i++) {
        Dwarf_Attribute attribute;
        if ((dwarf_attr(&die, DW_AT_abstract_origin, &attribute) == NULL &&
             dwarf_attr(&die, DW_AT_specification, &attribute) == NULL) ||
            dwarf_formref_die(&attribute, &next) == NULL)
            break;
        die = next;
    }
    return die;
}

/* DIEs have no link to their parents, but lie in the order of a walk from the root: the way to
 * `target` leads through the last child that starts no later. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off target)
{
    Dwarf_Die parent = *scope, child;
    bool found = false;
    FOR_EACH_CHILD(child, &parent)
    {
        if (dwarf_dieoffset(&child) > target)
            break;
        *scope = child;
        found = true;
    }
    return found && dwarf_dieoffset(scope) < target;
}

/* "mesh::Grid::", or "" outside C++. A function counts as a scope only for its local classes. */
static char *scope_of(Dwarf_Die *declaration, bool is_call_operator)
{
    char *prefix = heap_format("%s", ""), *function = NULL;
    Dwarf_Die scope;
    bool in_unit = dwarf_diecu(declaration, &scope, NULL, NULL) != NULL;
    while (in_unit && step_towards(&scope, dwarf_dieoffset(declaration))) {
        int tag = dwarf_tag(&scope);
        const char *name = dwarf_diename(&scope);
        if (tag == DW_TAG_subprogram && !function_is_region(function_symbol_of_die(&scope))) {
            free(function);
            function = name != NULL ? heap_format("%s::", name) : NULL;
        } else if (tag == DW_TAG_namespace) {
            heap_append(&prefix, "%s::", name != NULL ? name : "(anonymous namespace)");
        } else if (tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
                   tag == DW_TAG_union_type) {
            const char *unnamed = is_call_operator ? "{lambda}" : "{unnamed}";
            heap_append(&prefix, "%s%s::", function != NULL ? function : "",
                        name != NULL ? name : unnamed);
            free(function);
            function = NULL;
        }
    }
    free(function);
    return prefix;
}

bool function_is_region(const char *name)
{
    return name != NULL && (strstr(name, "._omp_fn.") != NULL || strstr(name, ".omp_") != NULL);
}

/* gcc puts a region's DIE within that of the function that holds it. */
static bool find_holder(Dwarf_Die *region, Dwarf_Die *holder)
{
    Dwarf_Die declaration = function_declaration(region), scope;
    bool found = false, in_unit = dwarf_diecu(&declaration, &scope, NULL, NULL) != NULL;
    while (in_unit && step_towards(&scope, dwarf_dieoffset(&declaration))) {
        const char *name = dwarf_diename(&scope);
        if (dwarf_tag(&scope) == DW_TAG_subprogram && name != NULL && !function_is_region(name)) {
            *holder = scope;
            found = true;
        }
    }
    return found;
}

char *function_name_of_die(Dwarf_Die *function)
{
    Dwarf_Die holder;
    if (function_is_region(function_symbol_of_die(function)) && find_holder(function, &holder))
        function = &holder;
    const char *name = dwarf_diename(function);
    if (name == NULL || strstr(name, "._omp_fn.") != NULL) {
        const char *symbol = function_symbol_of_die(function);
        return symbol != NULL ? function_name_of_symbol(symbol) : NULL;
    }
    Dwarf_Die declaration = function_declaration(function);
    char *qualified = scope_of(&declaration, strncmp(name, "operator()", 10) == 0);
    heap_append(&qualified, "%s", name);
    return qualified;
}
