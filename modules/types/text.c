#include "text.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MEMBERS_SHOWN = 12,
    RUNS_SHOWN = 12,
    LEVELS_SHOWN = 2,
};

text_t text_begin(char *buffer, size_t size)
{
    if (size > 0)
        buffer[0] = '\0';
    return (text_t){buffer, size};
}

void text_add(text_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = text->left > 1 ? vsnprintf(text->at, text->left, format, arguments) : 0;
    va_end(arguments);
    size_t taken = length <= 0 ? 0 : (size_t)length < text->left ? (size_t)length : text->left - 1;
    text->at += taken;
    text->left -= taken;
}

static void add_layout(text_t *text, const strata_layout_t *layout, int level)
{
    text_add(text, "%.80s", layout->name);
    if (layout->form != STRATA_FORM_RECORD || level == LEVELS_SHOWN)
        return;
    text_add(text, " {");
    for (size_t i = 0; i < layout->member_count && i < MEMBERS_SHOWN; i++) {
        const strata_member_t *member = &layout->members[i];
        const strata_layout_t *element = member->layout->element;
        text_add(text, "%s%zu: ", i > 0 ? ", " : "", member->offset);
        add_layout(text, element != NULL ? element : member->layout, level + 1);
        text_add(text, "%s%s", member->name[0] != '\0' ? " " : "", member->name);
        if (element != NULL)
            text_add(text, "[%.0zu]", member->layout->size / element->size);
    }
    text_add(text, layout->member_count > MEMBERS_SHOWN ? ", ...}" : "}");
}

void text_add_type(text_t *text, const strata_object_t *object)
{
    if (object->layout == NULL) {
        text_add(text, "%zu bytes of unknown type", object->size);
        return;
    }
    if (object->count != 1)
        text_add(text, "%zu x ", object->count);
    add_layout(text, object->layout, 0);
    if (object->layout->form == STRATA_FORM_RECORD)
        text_add(text, " of %zu bytes", object->layout->size);
}

void text_add_datatype(text_t *text, const access_t *access)
{
    const strata_type_t *type = access->type;
    text_add(text, "%lld x ", (long long)access->count);
    if (type->predefined && type->basic != NULL) {
        text_add(text, "%s", type->basic->name);
        return;
    }
    strata_walk_t walk = strata_walk(type, NULL, 1, true);
    strata_run_t runs[RUNS_SHOWN];
    size_t count = types.datatypes->next(&walk, runs, RUNS_SHOWN);
    for (const strata_run_t *run = runs; run < runs + count; run++) {
        text_add(text, "%s%lld: ", run > runs ? ", " : "{", (long long)(intptr_t)run->address);
        if (run->bytes != run->basic->size)
            text_add(text, "%lld x ", (long long)(run->bytes / run->basic->size));
        text_add(text, "%s", run->basic->name);
        if (run->blocks > 1)
            text_add(text, " (%lld times, %lld bytes apart)", (long long)run->blocks,
                     (long long)run->stride);
    }
    text_add(text, "%s} of extent %lld", walk.offset < walk.end ? ", ..." : "",
             (long long)type->extent);
}

void text_add_object(text_t *text, const object_t *object)
{
    static const char *const regions[] = {
        [STRATA_REGION_STACK] = "the stack variable",
        [STRATA_REGION_GLOBAL] = "the static variable",
        [STRATA_REGION_THREAD_LOCAL] = "the thread-local variable",
        [STRATA_REGION_HEAP] = "a heap block",
        [STRATA_REGION_POOL] = "an annotated block",
    };
    const char *name = object->public.name;
    text_add(text, "%s", regions[object->public.region]);
    if (name != NULL && name[0] != '\0')
        text_add(text,
                 object->public.region == STRATA_REGION_HEAP ? " that '%.80s' points into"
                                                             : " '%.80s'",
                 name);
}
