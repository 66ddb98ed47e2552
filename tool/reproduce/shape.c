/* Reads a datatype's layout, and writes the constructors that give it and the loops that walk it.
 */
#include "tool/report/base/heap.h"
#include "tool/reproduce/reproduce.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LARGEST_SPAN (INT64_C(1) << 36)
#define FARTHEST_PART (INT64_C(1) << 30) /* beyond it, a displacement is an address */

enum {
    DEEPEST = 32,
    PART_GAP = 64,
};

static int64_t member(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool is_within(int64_t value, int64_t limit)
{
    return value >= -limit && value <= limit;
}

static bool is_handle(const char *name)
{
    return name != NULL && strncmp(name, "MPI", 3) == 0 &&
           name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0';
}

/* Parts that lay all over the program's memory are put side by side. */
static bool bound_parts(shape_t *shape)
{
    bool scattered = false;
    for (size_t i = 0; i < shape->part_count; i++)
        scattered |= !is_within(shape->parts[i].displacement, FARTHEST_PART);
    int64_t size = 0;
    for (size_t i = 0; i < shape->part_count; i++) {
        shape_t *part = &shape->parts[i];
        int64_t reach, bytes;
        if (part->count <= 0 || part->count > INT_MAX ||
            __builtin_mul_overflow(part->count - 1, part->stride, &reach) ||
            __builtin_mul_overflow(part->count, part->size, &bytes) ||
            !is_within(reach, LARGEST_SPAN) || bytes > LARGEST_SPAN)
            return false;
        int64_t low = MIN(reach, 0) + part->low, high = MAX(reach, 0) + part->high;
        if (scattered)
            part->displacement = (i > 0 ? shape->high / PART_GAP + 2 : 0) * PART_GAP - low;
        shape->low = i > 0 ? MIN(shape->low, part->displacement + low) : part->displacement + low;
        shape->high =
            i > 0 ? MAX(shape->high, part->displacement + high) : part->displacement + high;
        shape->simplified |= part->simplified || scattered;
        shape->has_pairs |= part->has_pairs;
        size += bytes;
    }
    if (scattered) {
        shape->lb = 0;
        shape->extent = (shape->high / PART_GAP + 1) * PART_GAP;
    }
    return size == shape->size;
}

static void make_bytes(shape_t *shape, int64_t size)
{
    const shape_t byte = {
        .name = "MPI_BYTE", .size = 1, .extent = 1, .high = 1, .count = size, .stride = 1};
    *shape = (shape_t){.size = size, .extent = size, .simplified = true};
    HEAP_PUSH(shape->parts, shape->part_count) = byte;
}

static bool read_at_depth(const json_t *type, shape_t *shape, pool_t *pool, int depth)
{
    const char *name = json_string_value(json_object_get(type, "name"));
    const json_t *parts = json_object_get(type, "parts");
    *shape = (shape_t){.name = is_handle(name) ? pool_text(pool, name) : NULL,
                       .class = (shape_class_t)(member(type, "class") & SHAPE_PAIR),
                       .size = member(type, "size"),
                       .lb = member(type, "lb"),
                       .extent = member(type, "extent")};
    shape->high = shape->size;
    shape->has_pairs = shape->class == SHAPE_PAIR;
    if (depth > DEEPEST || shape->size <= 0 || shape->size > LARGEST_SPAN)
        return false;
    if (shape->name == NULL && json_array_size(parts) == 0)
        make_bytes(shape, shape->size);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *fields = json_array_get(parts, i);
        shape_t *part = &HEAP_PUSH(shape->parts, shape->part_count);
        if (!read_at_depth(json_array_get(fields, 3), part, pool, depth + 1))
            return false;
        part->displacement = json_integer_value(json_array_get(fields, 0));
        part->count = json_integer_value(json_array_get(fields, 1));
        part->stride =
            part->count > 1 ? json_integer_value(json_array_get(fields, 2)) : part->extent;
    }
    return (shape->part_count == 0 || bound_parts(shape)) && is_within(shape->low, LARGEST_SPAN) &&
           is_within(shape->high, LARGEST_SPAN) && is_within(shape->lb, LARGEST_SPAN) &&
           is_within(shape->extent, LARGEST_SPAN);
}

bool shape_read(const json_t *type, shape_t *shape, pool_t *pool)
{
    if (type != NULL)
        return read_at_depth(type, shape, pool, 0);
    *shape = (shape_t){.name = "MPI_BYTE", .size = 1, .extent = 1, .high = 1};
    return true;
}

void shape_free(shape_t *shape)
{
    for (size_t i = 0; i < shape->part_count; i++)
        shape_free(&shape->parts[i]);
    free(shape->parts);
}

/* The statements so far, which define t[0] and up. */
typedef struct maker {
    char *text;
    int types;
} maker_t;

static char *make(maker_t *maker, const shape_t *shape);

static bool adjoin(const shape_t *part)
{
    return part->stride == part->extent;
}

/* Whether it is what a vector's block is: some items of another type, and nothing more. */
static bool is_block(const shape_t *shape)
{
    const shape_t *part = shape->parts;
    return shape->name == NULL && shape->part_count == 1 && part->displacement == 0 &&
           adjoin(part) && shape->lb == part->lb && shape->extent == part->count * part->extent;
}

/* Returns the number of a type that is the part's items at their stride. */
static int make_repetition(maker_t *maker, const shape_t *part)
{
    bool blocks = !adjoin(part) && is_block(part);
    const shape_t *item = blocks ? part->parts : part;
    int64_t length = blocks ? item->count : 1;
    char *handle = make(maker, item);
    if (adjoin(part))
        heap_append(&maker->text, "    MPI_Type_contiguous(%" PRId64, part->count);
    else if (item->extent > 0 && part->stride % item->extent == 0 &&
             is_within(part->stride / item->extent, INT_MAX))
        heap_append(&maker->text, "    MPI_Type_vector(%" PRId64 ", %" PRId64 ", %" PRId64,
                    part->count, length, part->stride / item->extent);
    else
        heap_append(&maker->text, "    MPI_Type_create_hvector(%" PRId64 ", %" PRId64 ", %" PRId64,
                    part->count, length, part->stride);
    heap_append(&maker->text, ", %s, &t[%d]);\n", handle, maker->types);
    free(handle);
    return maker->types++;
}

static int make_struct(maker_t *maker, const shape_t *shape)
{
    char *lengths = NULL, *places = NULL, *handles = NULL;
    for (size_t i = 0; i < shape->part_count; i++) {
        const shape_t *part = &shape->parts[i];
        const char *comma = i > 0 ? ", " : "";
        char *handle =
            adjoin(part) ? make(maker, part) : heap_format("t[%d]", make_repetition(maker, part));
        heap_append(&lengths, "%s%" PRId64, comma, adjoin(part) ? part->count : 1);
        heap_append(&places, "%s%" PRId64, comma, part->displacement);
        heap_append(&handles, "%s%s", comma, handle);
        free(handle);
    }
    heap_append(&maker->text,
                "    MPI_Type_create_struct(%zu, (int[]){%s}, (MPI_Aint[]){%s},\n"
                "                           (MPI_Datatype[]){%s}, &t[%d]);\n",
                shape->part_count, lengths, places, handles, maker->types);
    free(lengths);
    free(places);
    free(handles);
    return maker->types++;
}

/* Returns the expression for its handle. */
static char *make(maker_t *maker, const shape_t *shape)
{
    if (shape->name != NULL)
        return heap_format("%s", shape->name);
    int number = shape->part_count == 1 && shape->parts->displacement == 0
                     ? make_repetition(maker, shape->parts)
                     : make_struct(maker, shape);
    heap_append(&maker->text, "    FIT(t[%d], %" PRId64 ", %" PRId64 ");\n", number, shape->lb,
                shape->extent);
    return heap_format("t[%d]", number);
}

/* `at` is the expression for the item's address. */
static void write_walk(FILE *out, const shape_t *shape, const char *at, int depth)
{
    if (shape->part_count == 0)
        fprintf(out, "%*svisit(%s, %" PRId64 ", %d);\n", 4 * depth, "", at, shape->size,
                strstr(shape->name, "LONG_DOUBLE") != NULL);
    for (const shape_t *part = shape->parts;
         part != NULL && part < shape->parts + shape->part_count; part++) {
        char *place = heap_format("%s", at);
        if (part->displacement != 0)
            heap_append(&place, " + %" PRId64, part->displacement);
        if (part->count > 1) {
            fprintf(out, "%*sfor (long long i%d = 0; i%d < %" PRId64 "; i%d++) {\n", 4 * depth, "",
                    depth, depth, part->count, depth);
            heap_append(&place, " + i%d * %" PRId64, depth, part->stride);
        }
        write_walk(out, part, place, depth + (part->count > 1));
        if (part->count > 1)
            fprintf(out, "%*s}\n", 4 * depth, "");
        free(place);
    }
}

void shape_write(FILE *out, const shape_t *shape, const char *name)
{
    maker_t maker = {0};
    char *handle = make(&maker, shape);
    if (shape->simplified)
        fputs("/* The program's type was too large to record, or lay all over its memory. */\n",
              out);
    fprintf(out, "static MPI_Datatype make_%s_type(void)\n{\n", name);
    if (maker.types > 0)
        fprintf(out, "    MPI_Datatype t[%d];\n%s    MPI_Type_commit(&%s);\n", maker.types,
                maker.text, handle);
    fprintf(out, "    return %s;\n}\n\nstatic void walk_%s_item(char *item)\n{\n", handle, name);
    write_walk(out, shape, "item", 1);
    fputs("}\n\n", out);
    free(handle);
    free(maker.text);
}
