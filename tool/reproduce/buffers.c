/* The part of a program that fills buffers with synthetic bytes and checks them. It walks the
 * types by itself, since the library's own packing may be what is wrong. */
#include "tool/reproduce/reproduce.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

static const char visitor[] =
    "#define FILLER 0x5a\n"
    "#define FIT(type, lb, extent) \\\n"
    "    do { \\\n"
    "        MPI_Aint has_lb, has_extent; \\\n"
    "        MPI_Type_get_extent(type, &has_lb, &has_extent); \\\n"
    "        if (has_lb != (lb) || has_extent != (extent)) \\\n"
    "            MPI_Type_create_resized(type, lb, extent, &type); \\\n"
    "    } while (0)\n"
    "\n"
    "/* The block that is being filled or checked. */\n"
    "static struct {\n"
    "    int checks, sender, block;\n"
    "    long long offset, wrong;\n"
    "} walk;\n"
    "\n"
    "/* What it has checked becomes filler again. Only 10 bytes of a long double count. */\n"
    "static void visit(char *at, int bytes, int padded)\n"
    "{\n"
    "    for (int i = 0; i < bytes && walk.offset < BYTES; i++, walk.offset++) {\n"
    "        unsigned long long mixed = (walk.offset * 1021 + walk.sender) * 1031 + walk.block + "
    "1;\n"
    "        mixed *= 0x9e3779b97f4a7c15ULL;\n"
    "        char right = (char)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL >> 56);\n"
    "        if (walk.checks && at[i] != right && !(padded && i % 16 >= 10) && walk.wrong++ == 0)\n"
    "            printf(\"rank %d: byte %lld from rank %d is 0x%02x and should be 0x%02x\\n\", "
    "rank,\n"
    "                   walk.offset, walk.sender, at[i] & 0xff, right & 0xff);\n"
    "        at[i] = walk.checks ? FILLER : right;\n"
    "    }\n"
    "}\n\n";

static const char buffers[] =
    "typedef struct {\n"
    "    MPI_Datatype type;\n"
    "    void (*walk_item)(char *item);\n"
    "    int count;\n"
    "    long long extent, low, high;\n"
    "    char *memory, *base;\n"
    "    long long size;\n"
    "} buffer_t;\n"
    "\n"
    "/* It has room on both sides, for a library that writes beyond it. */\n"
    "static void allocate(buffer_t *buffer, int blocks, int filler)\n"
    "{\n"
    "    long long reach = ((long long)blocks * buffer->count - 1) * buffer->extent;\n"
    "    long long span = llabs(reach) + buffer->high - buffer->low;\n"
    "    long long room = (span < 1 << 20 ? 2 * span : 2 << 20) / 64 * 64 + 4096;\n"
    "    buffer->size = span + 2 * room;\n"
    "    buffer->memory = malloc((size_t)buffer->size);\n"
    "    if (buffer->memory == NULL)\n"
    "        MPI_Abort(MPI_COMM_WORLD, 2);\n"
    "    memset(buffer->memory, filler, (size_t)buffer->size);\n"
    "    buffer->base = buffer->memory + room - buffer->low - (reach < 0 ? reach : 0);\n"
    "}\n"
    "\n"
    "/* Fills or checks the block at `place` as that sender's block with this number. */\n"
    "static void pass(const buffer_t *buffer, int place, int checks, int sender, int block)\n"
    "{\n"
    "    walk.checks = checks, walk.sender = sender, walk.block = block, walk.offset = 0;\n"
    "    for (long long i = 0; i < buffer->count; i++)\n"
    "        buffer->walk_item(buffer->base + ((long long)place * buffer->count + i) * "
    "buffer->extent);\n"
    "}\n"
    "\n"
    "/* After all blocks have been checked. */\n"
    "static long long count_wrong(const buffer_t *buffer)\n"
    "{\n"
    "    for (long long i = 0; GAPS_COUNT && i < buffer->size; i++)\n"
    "        if (buffer->memory[i] != FILLER && walk.wrong++ == 0)\n"
    "            printf(\"rank %d: byte %lld of the buffer is outside the receive type, and was "
    "written\\n\",\n"
    "                   rank, i - (buffer->base - buffer->memory));\n"
    "    return walk.wrong;\n"
    "}\n\n";

static int64_t count_of(const script_t *script, const shape_t *shape)
{
    return script->bytes / shape->size + (script->bytes % shape->size != 0);
}

static void write_buffer(const script_t *script, const char *name, const shape_t *shape)
{
    fprintf(
        script->out,
        "    buffer_t %s = {.type = make_%s_type(), .walk_item = walk_%s_item, .count = %" PRId64
        ",\n"
        "        .extent = %" PRId64 ", .low = %" PRId64 ", .high = %" PRId64 "};\n",
        name, name, name, MAX(count_of(script, shape), 1), shape->extent, shape->low, shape->high);
}

const char *buffers_write(const script_t *script)
{
    if (MAX(count_of(script, &script->send), count_of(script, &script->receive)) > INT_MAX)
        return "its count does not fit an int";
    /* Libraries may copy a pair with its padding. */
    fprintf(script->out, "#define BYTES %" PRId64 "LL\n#define GAPS_COUNT %d\n%s",
            MAX(script->bytes, 1), !script->receive.has_pairs, visitor);
    shape_write(script->out, &script->send, "send");
    shape_write(script->out, &script->receive, "receive");
    fprintf(script->out, "%sstatic long long run(MPI_Comm comm)\n{\n", buffers);
    write_buffer(script, "send", &script->send);
    write_buffer(script, "receive", &script->receive);
    return NULL;
}
