/* Writes datatypes and operations as JSON, from which `strata reproduce` makes a program. */
#include "dossier.h"
#include "flow.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_SHAPE = 2048,
    SHAPES = 128,
    LONGEST_SETTINGS = 1024,
};

typedef struct text {
    char bytes[LARGEST_SHAPE];
    size_t used; /* beyond the bytes if it did not fit */
} text_t;

static STRATA_PRINTF(2, 3) void add(text_t *text, const char *format, ...)
{
    if (text->used >= sizeof(text->bytes))
        return;
    va_list arguments;
    va_start(arguments, format);
    text->used += (size_t)vsnprintf(text->bytes + text->used, sizeof(text->bytes) - text->used,
                                    format, arguments);
    va_end(arguments);
}

/* It goes no deeper once the text is full. */
static void add_type(text_t *text, const strata_type_t *type)
{
    add(text, "{\"size\":%jd,\"lb\":%jd,\"extent\":%jd", (intmax_t)type->size, (intmax_t)type->lb,
        (intmax_t)type->extent);
    if (type->predefined && type->basic != NULL)
        add(text, ",\"name\":\"%s\",\"class\":%d", type->basic->name, (int)type->basic->kind);
    size_t index = 0;
    MPI_Count count;
    for (const strata_type_t *part; text->used < sizeof(text->bytes) &&
                                    (part = flow.datatypes->part(type, index, &count)) != NULL;
         index++) {
        MPI_Aint displacement, stride;
        flow.datatypes->part_place(type, index, &displacement, &stride);
        add(text, "%s[%jd,%jd,%jd,", index == 0 ? ",\"parts\":[" : ",", (intmax_t)displacement,
            (intmax_t)count, (intmax_t)stride);
        add_type(text, part);
        add(text, "]");
    }
    add(text, index > 0 ? "]}" : "}");
}

/* A type that is kept here is held, so no other can get its address. */
const char *shape_of(const strata_type_t *type, size_t *size)
{
    static struct {
        const strata_type_t *type;
        size_t size;
        char text[LARGEST_SHAPE];
    } shapes[SHAPES], *shape;
    static text_t text;
    shape = &shapes[((uintptr_t)type * UINT64_C(0x9e3779b97f4a7c15) >> 32) % SHAPES];
    if (shape->type != type) {
        text.used = 0;
        add_type(&text, type);
        if (text.used >= sizeof(text.bytes)) {
            text.used = 0;
            add(&text, "{\"size\":%jd}", (intmax_t)type->size);
        }
        flow.datatypes->release(shape->type);
        flow.datatypes->hold(type);
        shape->type = type;
        shape->size = text.used / 8 * 8 + 8;
        strncpy(shape->text, text.bytes, shape->size);
    }
    *size = shape->size;
    return shape->text;
}

static void write_side(FILE *out, const char *name, const side_t *side)
{
    fprintf(out, ",\"%s\":{\"bytes\":%" PRId64, name, side->bytes);
    if (side->call != NULL)
        fprintf(out, ",\"call\":\"%s\"", side->call);
    if (side->shape != NULL)
        fprintf(out, ",\"type\":%s", side->shape);
    fputc('}', out);
}

/* Those that choose a library's transports and algorithms, and not those that launchers set. */
static bool is_setting(const char *entry)
{
    static const char *const prefixes[] = {
        "OMPI_MCA_btl", "OMPI_MCA_coll", "OMPI_MCA_mtl", "OMPI_MCA_op=", "OMPI_MCA_op_",
        "OMPI_MCA_pml", "MPIR_CVAR_",    "UCX_",         "FI_",          NULL};
    bool known = false;
    for (const char *const *prefix = prefixes; *prefix != NULL; prefix++)
        known |= strncmp(entry, *prefix, strlen(*prefix)) == 0;
    for (const char *letter = entry; known && *letter != '\0'; letter++)
        known = *letter >= ' ' && *letter <= '~' && *letter != '"' && *letter != '\\';
    return known && strstr(entry, "HOSTNAME") == NULL;
}

static void write_settings(FILE *out)
{
    size_t used = 0;
    fputs(",\"settings\":[", out);
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        if (!is_setting(*entry) || used + strlen(*entry) > LONGEST_SETTINGS)
            continue;
        fprintf(out, "%s\"%s\"", used > 0 ? "," : "", *entry);
        used += strlen(*entry);
    }
    fputc(']', out);
}

char *recipe_text(const recipe_t *recipe)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out == NULL)
        return NULL;
    const strata_collective_t *collective = recipe->collective;
    fprintf(out, "{\"sender\":%d,\"receiver\":%d", recipe->sender, recipe->receiver);
    if (collective == NULL)
        fprintf(out, ",\"tag\":%d", recipe->tag);
    else
        fprintf(out, ",\"ranks\":%d,\"root\":%d,\"in_place\":%s,\"inter\":%s",
                collective->comm != NULL ? collective->comm->size : 1, collective->root,
                collective->in_place ? "true" : "false",
                collective->comm != NULL && collective->comm->inter ? "true" : "false");
    if (recipe->op != NULL)
        fprintf(out, ",\"operator\":\"%s\"", recipe->op);
    write_side(out, "send", &recipe->send);
    write_side(out, "receive", &recipe->receive);
    write_settings(out);
    fputc('}', out);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
