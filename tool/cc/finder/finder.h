/* The parts of find-sites, the one program of Strata's that needs libclang. */
#ifndef TOOL_CC_FINDER_FINDER_H
#define TOOL_CC_FINDER_FINDER_H

#include <clang-c/Index.h>
#include <strata/site_table.h>
#include <strata/types.h>

/* types.c. Each prints what the table lacks, and returns the type's number, or 0. */
unsigned type_print(CXType type);
unsigned type_print_number(strata_form_t form, long long size, const char *name);

/* sites.c */
void sites_print(CXTranslationUnit unit, const char *source);

/* size.c: what the arguments of a call say of the size that it asks for. */
typedef struct size_clue {
    unsigned sizeofs;
    CXCursor first;  /* of them */
    long long value; /* of that, or -1 */
    bool is_factor;  /* it is the only one, and nothing is added to its product */
    bool forwards;   /* they are parameters of the enclosing function, or a product of such */
} size_clue_t;

size_clue_t size_examine(CXCursor call);

/* The type that a sizeof names, as type_print gives it. */
unsigned size_print_type(const size_clue_t *clue);

/* Whether a new-expression has arguments for its operator, other than std::nothrow. */
bool size_is_placement(CXCursor expression);

/* A null cursor if it has none. */
CXCursor cursor_last_child(CXCursor parent);

/* Exits without memory. */
void *finder_grow(void *items, size_t count, size_t size);

#endif
