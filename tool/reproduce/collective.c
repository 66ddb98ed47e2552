/* The program for a collective that moves data. Every block is like the one that was wrong. */
#include "tool/reproduce/reproduce.h"

#include <string.h>

#define SEND "out, send.count, send.type, "
#define SENDS "out, counts[0], places[0], send.type, "
#define RECEIVE "receive.base, receive.count, receive.type, "
#define RECEIVES "receive.base, counts[1], places[1], receive.type, "
#define MIXED(places)                                                                              \
    "out, counts[0], " places "[0], types[0], receive.base, counts[1], " places "[1], types[1], "

/* Expressions of the program, in which `b` is the place of a received block. */
typedef struct pattern {
    const char *sends, *receives; /* how many blocks */
    const char *sender, *block;   /* of the one at `b` */
    bool can_be_in_place;
} pattern_t;

static const pattern_t bcast = {"rank == root", "rank != root", "root", "0", false};
static const pattern_t gather = {"1", "rank == root ? size : 0", "b", "0", true};
static const pattern_t scatter = {"rank == root ? size : 0", "1", "root", "rank", false};
static const pattern_t allgather = {"1", "size", "b", "0", true};
static const pattern_t alltoall = {"size", "size", "b", "rank", true};
static const pattern_t ring_gather = {"1", "2", "(rank + size - 1 + 2 * b) % size", "0", false};
static const pattern_t ring_swap = {"2", "2", "(rank + size - 1 + 2 * b) % size", "1 - b", false};

static const struct collective {
    const char *stem;
    const pattern_t *pattern;
    const char *arguments;
} collectives[] = {
    {"bcast", &bcast, "own->base, own->count, own->type, root, "},
    {"gather", &gather, SEND RECEIVE "root, "},
    {"gatherv", &gather, SEND RECEIVES "root, "},
    {"scatter", &scatter, SEND RECEIVE "root, "},
    {"scatterv", &scatter, SENDS RECEIVE "root, "},
    {"allgather", &allgather, SEND RECEIVE},
    {"allgatherv", &allgather, SEND RECEIVES},
    {"alltoall", &alltoall, SEND RECEIVE},
    {"alltoallv", &alltoall, SENDS RECEIVES},
    {"alltoallw", &alltoall, MIXED("places")},
    {"neighbor_allgather", &ring_gather, SEND RECEIVE},
    {"neighbor_allgatherv", &ring_gather, SEND RECEIVES},
    {"neighbor_alltoall", &ring_swap, SEND RECEIVE},
    {"neighbor_alltoallv", &ring_swap, SENDS RECEIVES},
    {"neighbor_alltoallw", &ring_swap, MIXED("addresses")},
    {0},
};

static void write_arrays(FILE *out, const char *arguments)
{
    bool typed = strstr(arguments, "types[") != NULL, wide = strstr(arguments, "addresses") != NULL;
    const char *name = wide ? "addresses" : "places", *type = wide ? "MPI_Aint" : "int";
    fprintf(out, "    static int counts[2][RANKS + 1];\n    static %s %s[2][RANKS + 1];\n", type,
            name);
    if (typed)
        fputs("    static MPI_Datatype types[2][RANKS + 1];\n", out);
    fprintf(out,
            "    for (int side = 0; side < 2; side++) {\n"
            "        const buffer_t *buffer = side == 0 ? &send : &receive;\n"
            "        for (int b = 0; b <= size; b++) {\n"
            "            counts[side][b] = buffer->count;\n"
            "            %s[side][b] = (%s)(b * buffer->count%s);\n%s"
            "        }\n"
            "    }\n",
            name, type, typed ? " * buffer->extent" : "",
            typed ? "            types[side][b] = buffer->type;\n" : "");
}

static void write_preparation(const script_t *script, const struct collective *collective)
{
    const pattern_t *pattern = collective->pattern;
    FILE *out = script->out;
    if (strstr(collective->arguments, "root") != NULL)
        fprintf(out, "    int root = %d %% size;\n", script->root);
    fprintf(out,
            "    int sends = %s, receives = %s;\n"
            "    allocate(&send, sends + 1, 0);\n"
            "    allocate(&receive, receives + 1, FILLER);\n"
            "    for (int b = 0; b < sends; b++)\n"
            "        pass(&send, b, 0, rank, b);\n"
            "    %s;\n",
            pattern->sends, pattern->receives,
            pattern == &bcast ? "buffer_t *own = rank == root ? &send : &receive"
                              : "void *out = send.base");
    if (script->in_place && pattern->can_be_in_place)
        fprintf(out,
                "    out = receives > 0 ? MPI_IN_PLACE : out;\n"
                "    for (int b = 0; b < sends && receives > 0; b++)\n"
                "        pass(&receive, %s, 0, rank, b);\n",
                pattern == &alltoall ? "b" : "rank");
    if (strstr(collective->arguments, "counts") != NULL)
        write_arrays(out, collective->arguments);
    if (pattern == &ring_gather || pattern == &ring_swap)
        fputs("    /* A ring stands for the program's topology. */\n"
              "    MPI_Cart_create(comm, 1, &size, (int[]){1}, 0, &comm);\n",
              out);
}

const char *collective_write(const script_t *script)
{
    form_t form;
    const char *stem = script_stem(script, script->receive_call, &form);
    const struct collective *collective = collectives;
    while (collective->stem != NULL && strcmp(collective->stem, stem) != 0)
        collective++;
    const char *problem =
        collective->stem != NULL ? buffers_write(script) : "its function is unknown";
    if (problem != NULL)
        return problem;
    write_preparation(script, collective);
    script_write_call(script, script->receive_call,
                      pool_format(script->pool, "%scomm", collective->arguments));
    fprintf(script->out,
            "    for (int b = 0; b < receives; b++)\n"
            "        pass(&receive, b, 1, %s, %s);\n"
            "    return count_wrong(&receive);\n"
            "}\n\n",
            collective->pattern->sender, collective->pattern->block);
    return NULL;
}
