#include "dwarf_type.h"

#include "table.h"
#include "units.h"

#include <dwarf.h>
#include <stdio.h>
#include <string.h>

typedef struct known {
    bool begun;
    const layout_t *layout;
} known_t;

static table_t known_types;

static const layout_t *build(Dwarf_Die *type, int depth);

/* Skips typedefs, of which the last names a type that has no name, and finds type units. */
static bool peel(Dwarf_Die *type, Dwarf_Die *bare, const char **alias)
{
    *bare = *type;
    for (int depth = 0; depth < DIE_DEPTH; depth++) {
        int tag = dwarf_tag(bare);
        if (tag == DW_TAG_typedef)
            *alias = die_name(bare);
        if (dwarf_hasattr(bare, DW_AT_signature)) {
            if (!die_follow(bare, DW_AT_signature, bare))
                return false;
        } else if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
                   tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
                   tag != DW_TAG_atomic_type) {
            return true;
        } else if (!die_follow(bare, DW_AT_type, bare)) {
            return false;
        }
    }
    return false;
}

static const layout_t *build_type_of(Dwarf_Die *die, int depth)
{
    Dwarf_Die type;
    return die_follow(die, DW_AT_type, &type) ? build(&type, depth + 1) : NULL;
}

static layout_t *build_base(Dwarf_Die *type, size_t size)
{
    Dwarf_Word encoding = 0;
    die_number(type, DW_AT_encoding, &encoding);
    if (encoding == DW_ATE_complex_float)
        return layout_complex(die_name(type), size);
    strata_form_t form = encoding == DW_ATE_signed     ? STRATA_FORM_SIGNED
                         : encoding == DW_ATE_unsigned ? STRATA_FORM_UNSIGNED
                         : encoding == DW_ATE_UTF      ? STRATA_FORM_ENUM
                         : encoding == DW_ATE_boolean  ? STRATA_FORM_LOGICAL
                         : encoding == DW_ATE_float    ? STRATA_FORM_FLOATING
                                                       : STRATA_FORM_STORAGE;
    return layout_scalar(die_name(type), form, size);
}

static layout_t *build_pointer(Dwarf_Die *type)
{
    layout_t *layout = layout_scalar("pointer", STRATA_FORM_POINTER, sizeof(void *));
    if (layout != NULL && !die_follow(type, DW_AT_type, &layout->target))
        layout->target.addr = NULL;
    return layout;
}

/* False if a bound is missing, or needs a frame and `context` is NULL. */
static bool count_items(Dwarf_Die *array, const context_t *context, size_t *count)
{
    Dwarf_Die range;
    *count = 1;
    FOR_EACH_CHILD(range, array)
    {
        int64_t lower = die_is_fortran(array), upper, length;
        if (dwarf_tag(&range) != DW_TAG_subrange_type || dwarf_hasattr(&range, DW_AT_byte_stride))
            return false;
        if (!expression_bound(&range, DW_AT_count, context, &length)) {
            if (!expression_bound(&range, DW_AT_upper_bound, context, &upper) ||
                (dwarf_hasattr(&range, DW_AT_lower_bound) &&
                 !expression_bound(&range, DW_AT_lower_bound, context, &lower)) ||
                __builtin_sub_overflow(upper, lower, &length) || length++ == INT64_MAX)
                return false;
        }
        if (length < 0 || __builtin_mul_overflow(*count, (size_t)length, count))
            return false;
    }
    return true;
}

static layout_t *build_array(Dwarf_Die *type, int depth)
{
    size_t count;
    /* The compilers' descriptors begin with the address of the data. */
    if (dwarf_hasattr(type, DW_AT_data_location))
        return build_pointer(type);
    const layout_t *element = build_type_of(type, depth);
    if (element != NULL && element->public.form == STRATA_FORM_ARRAY && element->public.size == 0)
        return layout_array(layout_of(element->public.element), 0);
    layout_t *layout = layout_array(element, count_items(type, NULL, &count) ? count : 0);
    /* A SIMD register is declared with one type of element, and used with any. */
    if (layout != NULL && dwarf_hasattr(type, DW_AT_GNU_vector)) {
        Dwarf_Word size = layout->public.size;
        die_number(type, DW_AT_byte_size, &size);
        *layout = (layout_t){{"vector", STRATA_FORM_STORAGE, .size = size}, .uniform = layout};
    }
    return layout;
}

static bool member_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
    Dwarf_Attribute place;
    Dwarf_Op *ops;
    size_t count;
    *offset = 0;
    if (dwarf_hasattr(member, DW_AT_bit_size))
        return false;
    if (dwarf_attr(member, DW_AT_data_member_location, &place) == NULL)
        return !dwarf_hasattr(member, DW_AT_data_bit_offset);
    if (dwarf_getlocation(&place, &ops, &count) != 0 || count != 1 ||
        ops->atom != DW_OP_plus_uconst)
        return false;
    *offset = ops->number;
    return true;
}

static layout_t *build_record(Dwarf_Die *type, const char *name, size_t size, int depth)
{
    record_builder_t builder = {0};
    Dwarf_Die member;
    FOR_EACH_CHILD(member, type)
    {
        int tag = dwarf_tag(&member);
        Dwarf_Word offset;
        builder.incomplete |= tag == DW_TAG_variant_part;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&member, DW_AT_declaration))
            continue;
        const layout_t *layout = member_offset(&member, &offset) && offset <= size
                                     ? build_type_of(&member, depth)
                                     : NULL;
        builder.incomplete |= layout != NULL && layout->fortran && layout->has_pointers;
        layout_add_member(&builder, tag == DW_TAG_member ? die_name(&member) : NULL, offset,
                          layout);
    }
    /* A compiler may leave out members, as -g1 does. Only an empty class has none. */
    builder.incomplete |= builder.count == 0 && size > 1;
    return layout_record(&builder, name, size);
}

static const char *tagged_name(Dwarf_Die *type, const char *keyword, const char *alias)
{
    char *name;
    if (*die_name(type) == '\0')
        return alias != NULL ? alias : keyword;
    if (!die_is_c(type) || asprintf(&name, "%s %s", keyword, die_name(type)) < 0)
        return die_name(type);
    return name;
}

static layout_t *build_bare(Dwarf_Die *type, const char *alias, int depth)
{
    int tag = dwarf_tag(type);
    Dwarf_Word size;
    if (tag == DW_TAG_array_type)
        return build_array(type, depth);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
        tag == DW_TAG_rvalue_reference_type)
        return build_pointer(type);
    if (dwarf_hasattr(type, DW_AT_declaration) || !die_number(type, DW_AT_byte_size, &size))
        return NULL;
    /* It is declared for its alignment alone. */
    if (alias != NULL && strcmp(alias, "max_align_t") == 0)
        return layout_scalar(alias, STRATA_FORM_STORAGE, size);
    switch (tag) {
    case DW_TAG_base_type:
        return build_base(type, size);
    case DW_TAG_enumeration_type:
        return layout_scalar(tagged_name(type, "enum", alias), STRATA_FORM_ENUM, size);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return build_record(type, tagged_name(type, "struct", alias), size, depth);
    case DW_TAG_union_type:
        return layout_scalar(tagged_name(type, "union", alias), STRATA_FORM_STORAGE, size);
    default:
        return layout_scalar(tag == DW_TAG_string_type ? "character" : "storage",
                             STRATA_FORM_STORAGE, size);
    }
}

static const layout_t *build(Dwarf_Die *type, int depth)
{
    Dwarf_Die bare;
    const char *alias = NULL;
    if (depth > DIE_DEPTH || !peel(type, &bare, &alias))
        return NULL;
    known_t *known = table_get(&known_types, (uintptr_t)bare.addr, sizeof(*known));
    if (known == NULL || known->begun)
        return known != NULL ? known->layout : NULL;
    known->begun = true;
    layout_t *layout = build_bare(&bare, alias, depth);
    if (layout != NULL)
        layout->fortran = die_is_fortran(&bare);
    return known->layout = layout;
}

const layout_t *type_layout(Dwarf_Die *type)
{
    return build(type, 0);
}

const layout_t *type_layout_of(Dwarf_Die *die)
{
    return build_type_of(die, 0);
}

const layout_t *type_target(const layout_t *pointer)
{
    if (pointer == NULL || pointer->public.form != STRATA_FORM_POINTER ||
        pointer->target.addr == NULL)
        return NULL;
    Dwarf_Die target = pointer->target;
    return type_layout(&target);
}

size_t type_dynamic_size(Dwarf_Die *variable, const context_t *context)
{
    size_t size = 1, count;
    const char *alias;
    Dwarf_Die type = *variable;
    for (int depth = 0; depth < DIE_DEPTH; depth++) {
        if (!die_follow(&type, DW_AT_type, &type) || !peel(&type, &type, &alias))
            return 0;
        const layout_t *layout = type_layout(&type);
        if (layout != NULL && layout->public.size > 0)
            return __builtin_mul_overflow(size, layout->public.size, &size) ? 0 : size;
        if (dwarf_tag(&type) != DW_TAG_array_type || !count_items(&type, context, &count) ||
            __builtin_mul_overflow(size, count, &size))
            return 0;
    }
    return 0;
}
