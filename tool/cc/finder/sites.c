/* Finds the calls that allocate, and the type that the source gives each one's result. */
#include "tool/cc/finder/finder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct lines {
    unsigned first, last;
} lines_t;

typedef struct site {
    unsigned flags, type;
    lines_t lines, function;
    char *file;
} site_t;

/* What surrounds an expression. */
typedef struct context {
    CXCursor function;
    CXType wanted; /* what the nearest conversion around it makes it point to, or invalid */
} context_t;

typedef struct allocator {
    const char *name;
    int result; /* the argument that takes the block's address, or -1 */
} allocator_t;

static const allocator_t allocators[] = {
    {"malloc", -1},
    {"calloc", -1},
    {"realloc", -1},
    {"reallocarray", -1},
    {"aligned_alloc", -1},
    {"memalign", -1},
    {"valloc", -1},
    {"operator new", -1},
    {"posix_memalign", 0},
    {"MPI_Alloc_mem", 2},
    {0},
};

static const char *source_name;
static site_t *sites;
static size_t site_count;

static lines_t lines_of(CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    lines_t lines;
    clang_getPresumedLocation(clang_getRangeStart(range), NULL, &lines.first, NULL);
    clang_getPresumedLocation(clang_getRangeEnd(range), NULL, &lines.last, NULL);
    return lines;
}

static void begin_unit(void)
{
    static bool begun;
    if (!begun)
        printf("\nU %d %s\n", STRATA_SITE_VERSION, basename(source_name));
    begun = true;
}

static void add_site(CXCursor call, const context_t *context, unsigned flags, unsigned type)
{
    CXString file;
    clang_getPresumedLocation(clang_getRangeStart(clang_getCursorExtent(call)), &file, NULL, NULL);
    sites = finder_grow(sites, site_count, sizeof(site_t));
    sites[site_count] = (site_t){flags, type, lines_of(call), lines_of(context->function),
                                 strdup(basename(clang_getCString(file)))};
    site_count += sites[site_count].file != NULL;
    clang_disposeString(file);
}

/* With its typedefs, if it is written as a pointer. Invalid for void, and for what is no pointer.
 */
static CXType pointee_of(CXType type)
{
    if (type.kind != CXType_Pointer)
        type = clang_getCanonicalType(type);
    CXType pointee = clang_getPointeeType(type);
    bool known = type.kind == CXType_Pointer && clang_getCanonicalType(pointee).kind != CXType_Void;
    return known ? pointee : (CXType){CXType_Invalid, {NULL, NULL}};
}

static bool is_untyped_pointer(CXType type)
{
    return clang_getCanonicalType(type).kind == CXType_Pointer &&
           pointee_of(type).kind == CXType_Invalid;
}

static bool is_conversion(enum CXCursorKind kind)
{
    return kind == CXCursor_UnexposedExpr || kind == CXCursor_ParenExpr ||
           kind == CXCursor_CStyleCastExpr || kind == CXCursor_CXXStaticCastExpr ||
           kind == CXCursor_CXXReinterpretCastExpr || kind == CXCursor_CXXFunctionalCastExpr;
}

/* T, of an argument such as (void **)&pointer_to_T. */
static CXType wanted_through(CXCursor argument)
{
    while (is_conversion(clang_getCursorKind(argument)))
        argument = cursor_last_child(argument);
    return pointee_of(pointee_of(clang_getCursorType(argument)));
}

static const allocator_t *allocator_named(const char *name)
{
    name += strncmp(name, "__builtin_", 10) == 0 ? 10 : 0;
    const allocator_t *allocator = allocators;
    while (allocator->name != NULL && strcmp(allocator->name, name) != 0)
        allocator++;
    return allocator->name != NULL ? allocator : NULL;
}

static void add_allocation(CXCursor call, const context_t *context, CXType wanted)
{
    size_clue_t clue = size_examine(call);
    begin_unit();
    if (wanted.kind == CXType_Invalid) {
        bool in_wrapper = is_untyped_pointer(clang_getCursorResultType(context->function));
        add_site(call, context, clue.forwards && in_wrapper ? STRATA_SITE_FORWARDS : 0,
                 size_print_type(&clue));
        return;
    }
    unsigned type = type_print(wanted);
    bool repeats = type != 0 && clue.value > 0 && clue.value == clang_Type_getSizeOf(wanted);
    add_site(call, context, STRATA_SITE_EXACT | (repeats ? STRATA_SITE_REPEATS : 0), type);
}

static void examine_call(CXCursor call, const context_t *context)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXString name = clang_getCursorSpelling(call);
    const allocator_t *allocator = allocator_named(clang_getCString(name));
    clang_disposeString(name);
    CXType result = clang_getCursorType(call);
    bool is_own = !clang_Location_isInSystemHeader(clang_getCursorLocation(callee));
    /* One of the program's that returns void * may be a wrapper. If not, no block has its site. */
    bool may_wrap = is_own && is_untyped_pointer(result);
    if (allocator != NULL && allocator->result >= 0)
        add_allocation(call, context,
                       wanted_through(clang_Cursor_getArgument(call, (unsigned)allocator->result)));
    else if (allocator != NULL || may_wrap)
        add_allocation(call, context, context->wanted);
    else if (is_own && clang_getCanonicalType(result).kind == CXType_Pointer)
        add_site(call, context, STRATA_SITE_BYSTANDER, 0);
}

/* The function's sites are those from `first` on. */
static void print_if_wrapper(CXCursor function, size_t first)
{
    bool forwards = false;
    for (const site_t *site = sites + first; site < sites + site_count; site++) {
        if (!(site->flags & (STRATA_SITE_FORWARDS | STRATA_SITE_BYSTANDER)))
            return;
        forwards |= site->flags & STRATA_SITE_FORWARDS;
    }
    if (!forwards)
        return;
    CXString symbol = clang_Cursor_getMangling(function);
    printf("W %s\n", clang_getCString(symbol));
    clang_disposeString(symbol);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData outer)
{
    const context_t *context = outer;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (clang_isDeclaration(kind) &&
        (clang_isInvalidDeclaration(cursor) ||
         (clang_getCursorKind(parent) == CXCursor_TranslationUnit &&
          clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))))
        return CXChildVisit_Continue;
    context_t inner = {context->function, {CXType_Invalid, {NULL, NULL}}};
    if (is_conversion(kind)) {
        CXType own = pointee_of(clang_getCursorType(cursor));
        inner.wanted = own.kind != CXType_Invalid ? own : context->wanted;
    } else if (kind == CXCursor_CallExpr) {
        examine_call(cursor, context);
    } else if (kind == CXCursor_CXXNewExpr) {
        begin_unit();
        add_site(cursor, context, STRATA_SITE_EXACT | STRATA_SITE_REPEATS | STRATA_SITE_NEW,
                 size_is_placement(cursor) ? 0
                                           : type_print(pointee_of(clang_getCursorType(cursor))));
    } else if (kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
               kind == CXCursor_Constructor || kind == CXCursor_FunctionTemplate) {
        inner.function = cursor;
    }
    size_t first = site_count;
    clang_visitChildren(cursor, visit, &inner);
    if (kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod)
        print_if_wrapper(cursor, first);
    return CXChildVisit_Continue;
}

/* Sites come in the order of the source, so those of one line are close together. */
static bool matters(size_t index)
{
    const size_t reach = 32;
    const site_t *site = &sites[index];
    for (size_t i = index > reach ? index - reach : 0; i < site_count && i <= index + reach; i++)
        if (!(sites[i].flags & STRATA_SITE_BYSTANDER) && sites[i].lines.first <= site->lines.last &&
            site->lines.first <= sites[i].lines.last)
            return true;
    return false;
}

void sites_print(CXTranslationUnit unit, const char *source)
{
    context_t top = {clang_getNullCursor(), {CXType_Invalid, {NULL, NULL}}};
    source_name = source;
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &top);
    for (size_t i = 0; i < site_count; i++) {
        const site_t *site = &sites[i];
        if (matters(i))
            printf("S %u %u %u %u %u %u %s\n", site->flags, site->type, site->lines.first,
                   site->lines.last, site->function.first, site->function.last, site->file);
    }
}
