/* Prints clang's types as the lines of the table. */
#include "tool/cc/finder/finder.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct printed {
    CXType type;
    unsigned number;
} printed_t;

typedef struct field {
    CXCursor cursor;
    unsigned type;
} field_t;

typedef struct fields {
    field_t *items;
    size_t count;
} fields_t;

static printed_t *printed;
static size_t printed_count;
static unsigned last_number;

unsigned type_print_number(strata_form_t form, long long size, const char *name)
{
    printf("N %d %lld %s\n", form, size, name);
    return ++last_number;
}

static strata_form_t form_of(enum CXTypeKind kind)
{
    if (kind >= CXType_UShort && kind <= CXType_ULongLong)
        return STRATA_FORM_UNSIGNED;
    if (kind >= CXType_Short && kind <= CXType_LongLong)
        return STRATA_FORM_SIGNED;
    if (kind >= CXType_Float && kind <= CXType_LongDouble)
        return STRATA_FORM_FLOATING;
    return kind == CXType_Bool      ? STRATA_FORM_LOGICAL
           : kind == CXType_Enum    ? STRATA_FORM_ENUM
           : kind == CXType_Pointer ? STRATA_FORM_POINTER
                                    : STRATA_FORM_STORAGE;
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData context)
{
    fields_t *fields = context;
    bool plain = !clang_Cursor_isBitField(cursor) && !clang_isInvalidDeclaration(cursor) &&
                 clang_Cursor_getOffsetOfField(cursor) >= 0;
    unsigned type = plain ? type_print(clang_getCursorType(cursor)) : 0;
    fields->items = finder_grow(fields->items, fields->count, sizeof(field_t));
    fields->items[fields->count++] = (field_t){cursor, type};
    return CXVisit_Continue;
}

/* libclang gives no offsets of bases. They lie before the first field, or, if they are virtual,
 * a table pointer does. Only an empty field may share their place. */
static bool has_hidden_parts(CXType record, const fields_t *fields)
{
    if (fields->count == 0 || clang_Cursor_getOffsetOfField(fields->items[0].cursor) != 0)
        return true;
    CXType first = clang_getCanonicalType(clang_getCursorType(fields->items[0].cursor));
    return clang_getCursorLanguage(clang_getTypeDeclaration(record)) == CXLanguage_CPlusPlus &&
           !clang_isPODType(record) &&
           (first.kind == CXType_Record || clang_Type_getSizeOf(first) <= 0);
}

static unsigned print_record(CXType type, long long size, const char *name)
{
    fields_t fields = {0};
    clang_Type_visitFields(type, add_field, &fields);
    if (has_hidden_parts(type, &fields))
        puts("M 0 0 ");
    for (const field_t *field = fields.items; field < fields.items + fields.count; field++) {
        CXString own = clang_getCursorSpelling(field->cursor);
        printf("M %lld %u %s\n", field->type ? clang_Cursor_getOffsetOfField(field->cursor) / 8 : 0,
               field->type, clang_getCString(own));
        clang_disposeString(own);
    }
    free(fields.items);
    printf("R %lld %s\n", size, name);
    return ++last_number;
}

static unsigned print_new(CXType type, const char *name)
{
    if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
        type.kind == CXType_VariableArray) {
        unsigned element = type_print(clang_getArrayElementType(type));
        if (element == 0)
            return 0;
        printf("A %u %lld\n", element,
               type.kind == CXType_ConstantArray ? clang_getArraySize(type) : 0);
        return ++last_number;
    }
    CXCursor declaration = clang_getTypeDeclaration(type);
    if (type.kind == CXType_Void || type.kind == CXType_Invalid || type.kind == CXType_Dependent ||
        clang_isInvalidDeclaration(declaration))
        return 0;
    long long size = clang_Type_getSizeOf(type);
    if (size <= 0)
        return 0;
    if (type.kind == CXType_Record && clang_getCursorKind(declaration) != CXCursor_UnionDecl)
        return print_record(type, size, name);
    if (type.kind != CXType_Complex)
        return type_print_number(form_of(type.kind), size,
                                 type.kind == CXType_Pointer ? "pointer" : name);
    if (form_of(clang_getElementType(type).kind) != STRATA_FORM_FLOATING)
        return 0;
    printf("C %lld %s\n", size, name);
    return ++last_number;
}

unsigned type_print(CXType written)
{
    /* clang makes an int of a typedef that it could not parse. */
    if (clang_isInvalidDeclaration(clang_getTypeDeclaration(written)))
        return 0;
    CXType type = clang_getCanonicalType(written);
    for (size_t i = 0; i < printed_count; i++)
        if (clang_equalTypes(printed[i].type, type))
            return printed[i].number;
    CXString name = clang_getTypeSpelling(type);
    unsigned number = print_new(type, clang_getCString(name));
    clang_disposeString(name);
    printed = finder_grow(printed, printed_count, sizeof(printed_t));
    printed[printed_count++] = (printed_t){type, number};
    return number;
}
