#include "layout.h"

#include "table.h"

#include <stdlib.h>

static layout_t *keep(layout_t model)
{
    layout_t *layout = malloc(sizeof(*layout));
    if (layout != NULL)
        *layout = model;
    return layout;
}

layout_t *layout_scalar(const char *name, strata_form_t form, size_t size)
{
    bool integer =
        form == STRATA_FORM_SIGNED || form == STRATA_FORM_UNSIGNED || form == STRATA_FORM_ENUM;
    /* Bytes hold other things, and MPI has no type for the widest integers or the shortest reals.
     */
    if ((integer && (size == 1 || size > 8)) || (form == STRATA_FORM_FLOATING && size < 4) ||
        size == 0)
        form = STRATA_FORM_STORAGE;
    layout_t *layout =
        keep((layout_t){{name, form, .size = size}, .has_pointers = form == STRATA_FORM_POINTER});
    if (layout != NULL)
        layout->uniform = layout;
    return layout;
}

layout_t *layout_array(const layout_t *element, size_t count)
{
    size_t size;
    if (element == NULL || element->public.size == 0 ||
        __builtin_mul_overflow(element->public.size, count, &size))
        return NULL;
    if (element->public.form == STRATA_FORM_ARRAY)
        element = layout_of(element->public.element);
    return keep(
        (layout_t){{element->public.name, STRATA_FORM_ARRAY, size, .element = &element->public},
                   .uniform = element->uniform,
                   .flexible = count <= 1,
                   .has_pointers = element->has_pointers});
}

layout_t *layout_complex(const char *name, size_t size)
{
    const char *half_name = size == 8 ? "float" : size == 16 ? "double" : "long double";
    const layout_t *half = layout_scalar(half_name, STRATA_FORM_FLOATING, size / 2);
    record_builder_t builder = {0};
    layout_add_member(&builder, "re", 0, half);
    layout_add_member(&builder, "im", size / 2, half);
    return layout_record(&builder, name, size);
}

void layout_add_member(record_builder_t *builder, const char *name, size_t offset,
                       const layout_t *layout)
{
    const strata_layout_t *public = layout != NULL ? &layout->public : NULL;
    bool is_record = public != NULL && public->form == STRATA_FORM_RECORD;
    if (is_record && (name == NULL || public->member_count == 0)) {
        builder->incomplete |= public->incomplete;
        for (const strata_member_t *member = public->members;
             member < public->members + public->member_count; member++)
            layout_add_member(builder, member->name, offset + member->offset,
                              layout_of(member->layout));
        return;
    }
    if (public == NULL || !array_grow(&builder->members, builder->count, sizeof(strata_member_t))) {
        builder->incomplete = true;
        return;
    }
    size_t place = builder->count++;
    for (; place > 0 && builder->members[place - 1].offset > offset; place--)
        builder->members[place] = builder->members[place - 1];
    builder->members[place] = (strata_member_t){name != NULL ? name : "", offset, public};
}

static const layout_t *find_uniform(const strata_layout_t *record)
{
    const layout_t *first = NULL;
    size_t end = 0;
    for (size_t i = 0; i < record->member_count; i++) {
        const layout_t *own = layout_of(record->members[i].layout)->uniform;
        first = i == 0 ? own : first;
        if (own == NULL || record->members[i].offset != end ||
            own->public.form != first->public.form || own->public.size != first->public.size)
            return NULL;
        end += record->members[i].layout->size;
    }
    return end == record->size ? first : NULL;
}

layout_t *layout_record(record_builder_t *builder, const char *name, size_t size)
{
    layout_t model = {{name, STRATA_FORM_RECORD, size, NULL, builder->members, builder->count,
                       builder->incomplete},
                      .uniform = NULL};
    model.uniform = find_uniform(&model.public);
    for (size_t i = 0; i < builder->count; i++) {
        const layout_t *member = layout_of(builder->members[i].layout);
        model.has_pointers |= member->has_pointers;
        model.flexible = member->flexible;
    }
    layout_t *layout = keep(model);
    if (layout == NULL)
        free(builder->members);
    return layout;
}

size_t layout_member_end(const strata_layout_t *record, size_t index)
{
    const strata_member_t *member = &record->members[index];
    size_t end = member->offset + member->layout->size;
    if (index + 1 < record->member_count)
        return end < member[1].offset ? end : member[1].offset;
    return layout_of(member->layout)->flexible ? SIZE_MAX : end;
}

size_t layout_member_near(const strata_layout_t *record, size_t offset)
{
    size_t low = 0, high = record->member_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(record->members[middle].offset <= offset ? &low : &high) = middle;
    }
    return low;
}

uintptr_t layout_typed_end(const strata_object_t *object)
{
    const strata_layout_t *layout = object->layout;
    /* An array of one item may be just that, in a record that is repeated. */
    if (layout->form == STRATA_FORM_RECORD && layout_of(layout)->flexible && object->count == 1 &&
        layout->members[layout->member_count - 1].layout->size == 0)
        return object->start + object->size;
    return object->start + object->offset + object->count * layout->size;
}

const strata_layout_t *layout_element_at(const strata_object_t *object, const void *address,
                                         uintptr_t *start)
{
    const strata_layout_t *layout = object->layout;
    uintptr_t first = object->start + object->offset;
    if (layout == NULL || (uintptr_t)address < first ||
        (uintptr_t)address >= layout_typed_end(object))
        return NULL;
    size_t offset = (uintptr_t)address - first;
    if (object->count > 1)
        offset %= layout->size;
    while (layout->form == STRATA_FORM_ARRAY || layout->form == STRATA_FORM_RECORD) {
        if (layout->form == STRATA_FORM_ARRAY) {
            layout = layout->element;
            offset %= layout->size;
            continue;
        }
        size_t index = layout_member_near(layout, offset);
        if (layout->member_count == 0 || offset < layout->members[index].offset ||
            offset >= layout_member_end(layout, index))
            return NULL;
        offset -= layout->members[index].offset;
        layout = layout->members[index].layout;
    }
    if (start != NULL)
        *start = (uintptr_t)address - offset;
    return layout;
}
