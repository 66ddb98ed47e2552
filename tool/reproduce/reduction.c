/* The program for a reduction. Its operands have both signs and never overflow or round, so the
 * standard allows one result. */
#include "tool/reproduce/reproduce.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* Expressions of the program: `from` is a rank, and `i` the element plus the round. */
#define EXTREME "(from + i) % 2 ? -(1 + (from + i) % 61) : 1 + (7 * from + i) % 100"
#define TERM "sizeof(number_t) > 2 || from < 8 ? (3 * from + i) % 11 : 0"
#define FACTOR "from == i % ranks ? 2 + i % 5 : from == (i + 1) % ranks ? 3 : 1"
#define BITS "1 << (from + i) % 7"

static const struct arithmetic {
    const char *name, *operand, *combination;
} operators[] = {
    {"MPI_SUM", TERM, "a + b"},
    {"MPI_PROD", FACTOR, "a * b"},
    {"MPI_MIN", EXTREME, "a < b ? a : b"},
    {"MPI_MAX", EXTREME, "a > b ? a : b"},
    {"MPI_BAND", "~(" BITS ")", "a & b"},
    {"MPI_BOR", BITS, "a | b"},
    {"MPI_BXOR", BITS, "a ^ b"},
    {"MPI_LAND", "from != i % (2 * ranks)", "a && b"},
    {"MPI_LOR", "from == i % (2 * ranks)", "a || b"},
    {"MPI_LXOR", "(from + i / 2) % 3 == 0", "!a != !b"},
    {"MPI_MINLOC", EXTREME, "b.value < a.value ? b : a"},
    {"MPI_MAXLOC", EXTREME, "b.value > a.value ? b : a"},
    {0},
};

#define VECTORS "out, result, "

static const struct reduction {
    const char *stem, *arguments;
    const char *last; /* the rank up to which this one's result goes, or -1 if it has none */
    bool scatters;
} reductions[] = {
    {"reduce", VECTORS "count, TYPE, OPERATOR, ROOT % size, comm",
     "rank == ROOT % size ? size - 1 : -1", false},
    {"allreduce", VECTORS "count, TYPE, OPERATOR, comm", "size - 1", false},
    {"scan", VECTORS "count, TYPE, OPERATOR, comm", "rank", false},
    {"exscan", VECTORS "count, TYPE, OPERATOR, comm", "rank - 1", false},
    {"reduce_scatter_block", VECTORS "count, TYPE, OPERATOR, comm", "size - 1", true},
    {"reduce_scatter", VECTORS "counts, TYPE, OPERATOR, comm", "size - 1", true},
    {"reduce_local", VECTORS "count, TYPE, OPERATOR", "1", false},
    {0},
};

/* NULL if C has none. */
static const char *c_type(const shape_t *shape, pool_t *pool)
{
    bool complex = shape->class == SHAPE_COMPLEX;
    int64_t size = shape->size / (complex ? 2 : 1);
    if (shape->name == NULL || size > 16)
        return NULL;
    if (shape->class != SHAPE_FLOATING && !complex)
        return size > 8 || (size & (size - 1)) != 0
                   ? NULL
                   : pool_format(pool, "%sint%" PRId64 "_t",
                                 shape->class == SHAPE_SIGNED ? "" : "u", 8 * size);
    const char *real = size == 4                                    ? "float"
                       : size == 8                                  ? "double"
                       : strstr(shape->name, "LONG_DOUBLE") != NULL ? "long double"
                       : size == 16                                 ? "_Float128"
                                                                    : NULL;
    return real != NULL ? pool_format(pool, "%s%s", real, complex ? " _Complex" : "") : NULL;
}

static bool write_arithmetic(const script_t *script, const struct arithmetic *arithmetic)
{
    const shape_t *shape = &script->receive;
    bool pair = shape->class == SHAPE_PAIR && shape->part_count == 2;
    const char *number = c_type(pair ? &shape->parts[0] : shape, script->pool);
    const char *index = pair ? c_type(&shape->parts[1], script->pool) : "";
    if (shape->name == NULL || number == NULL || index == NULL ||
        pair != (strstr(arithmetic->name, "LOC") != NULL))
        return false;
    fprintf(script->out, "#define TYPE %s\n#define OPERATOR %s\ntypedef %s number_t;\n",
            shape->name, arithmetic->name, number);
    if (pair)
        fprintf(script->out,
                "typedef struct {\n    number_t value;\n    %s index;\n} element_t;\n"
                "#define ELEMENT(value, from) ((element_t){(number_t)(value), from})\n"
                "#define VALUE(a) ((a).value)\n"
                "#define DIFFER(a, b) ((a).value != (b).value || (a).index != (b).index)\n",
                index);
    else
        fprintf(script->out,
                "typedef number_t element_t;\n"
                "#define ELEMENT(value, from) ((number_t)(value))\n"
                "#define VALUE(a) (a)\n"
                "#define DIFFER(a, b) (%s)\n",
                strncmp(arithmetic->name, "MPI_L", 5) == 0 ? "!(a) != !(b)" : "(a) != (b)");
    fprintf(script->out,
            "\nstatic element_t operand(int from, int ranks, long long i)\n{\n"
            "    (void)ranks;\n    return ELEMENT(%s, from);\n}\n\n"
            "static element_t combine(element_t a, element_t b)\n{\n    return %s;\n}\n\n",
            arithmetic->operand, arithmetic->combination);
    return true;
}

static void write_run(const script_t *script, const struct reduction *reduction)
{
    bool local = strcmp(reduction->stem, "reduce_local") == 0;
    const char *parts = reduction->scatters ? "size" : "1";
    fprintf(script->out,
            "static long long run_round(MPI_Comm comm, int round)\n"
            "{\n"
            "    int ranks = %s, last = %s, count = (ELEMENTS + %s - 1) / %s;\n"
            "    long long total = (long long)count * %s, first = %s, wrong = 0;\n"
            "    element_t *operands = calloc((size_t)total, sizeof(element_t));\n"
            "    element_t *result = calloc((size_t)total, sizeof(element_t));\n"
            "    void *out = %soperands;\n"
            "    if (operands == NULL || result == NULL)\n"
            "        MPI_Abort(comm, 2);\n"
            "    for (long long i = 0; i < total; i++)\n"
            "        %soperands[i] = operand(%s, ranks, i + round)%s;\n",
            local ? "2" : "size", reduction->last, parts, parts, parts,
            reduction->scatters ? "(long long)rank * count" : "0",
            !script->in_place                        ? ""
            : strcmp(reduction->stem, "reduce") == 0 ? "last >= 0 ? MPI_IN_PLACE : "
                                                     : "size > 0 ? MPI_IN_PLACE : ",
            script->in_place ? "result[i] = " : "", local ? "0" : "rank",
            local ? ", result[i] = operand(1, ranks, i + round)" : "");
    if (strstr(reduction->arguments, "counts") != NULL)
        fputs("    static int counts[RANKS];\n    for (int i = 0; i < size; i++)\n        "
              "counts[i] = count;\n",
              script->out);
    script_write_call(script, script->receive_call, reduction->arguments);
    fputs(
        "    for (long long i = 0; i < count && last >= 0; i++) {\n"
        "        element_t right = operand(0, ranks, first + i + round);\n"
        "        for (int from = 1; from <= last; from++)\n"
        "            right = combine(right, operand(from, ranks, first + i + round));\n"
        "        if (DIFFER(result[i], right) && wrong++ == 0)\n"
        "            printf(\"rank %d: element %lld is %.20Lg and should be %.20Lg\\n\", rank, i,\n"
        "                   (long double)VALUE(result[i]), (long double)VALUE(right));\n"
        "    }\n"
        "    free(operands);\n"
        "    free(result);\n"
        "    return wrong;\n"
        "}\n\n"
        "static long long run(MPI_Comm comm)\n"
        "{\n"
        "    long long wrong = 0;\n"
        "    for (int round = 0; round < 4; round++)\n"
        "        wrong += run_round(comm, round);\n"
        "    return wrong;\n"
        "}\n\n",
        script->out);
}

const char *reduction_write(const script_t *script)
{
    form_t form;
    const char *stem = script_stem(script, script->receive_call, &form);
    const char *name = json_string_value(json_object_get(script->recipe, "operator"));
    const struct reduction *reduction = reductions;
    const struct arithmetic *arithmetic = operators;
    while (reduction->stem != NULL && strcmp(reduction->stem, stem) != 0)
        reduction++;
    while (arithmetic->name != NULL && (name == NULL || strcmp(arithmetic->name, name) != 0))
        arithmetic++;
    int64_t elements = script->bytes / script->receive.size;
    if (reduction->stem == NULL || arithmetic->name == NULL)
        return "its function or operator is unknown";
    if (elements <= 0 || elements > INT_MAX - script->ranks)
        return "its count does not fit an int";
    fprintf(script->out, "#define ELEMENTS %" PRId64 "\n#define ROOT %d\n", elements, script->root);
    if (!write_arithmetic(script, arithmetic))
        return "C has no type for its elements";
    write_run(script, reduction);
    return NULL;
}
