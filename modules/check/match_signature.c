/* A signature's hash is a polynomial in its elements, so n repetitions take log n steps, and it
 * does not depend on how the type was built. A sequence of one type is just that type's code. */
#include "match_signature.h"

#include <stdio.h>

enum {
    HAS_PACKED = 1,
    HAS_BYTE = 2,
    SKETCH_CUT = 4,

    SIZES = 8,                      /* powers of two in a shape's code */
    UNNAMED = STRATA_BASIC_NUMBERS, /* plus the shape: the code of a type that mpi.h lacks */
    MIXED = -1,
    EMPTY = -2,
};

static const uint32_t HASHED = UINT32_C(1) << 31;

typedef struct sequence {
    uint64_t hash, power;
    int code; /* of all elements, MIXED or EMPTY */
} sequence_t;

typedef struct fold {
    sequence_t exact, shape;
    uint32_t flags;
} fold_t;

static const fold_t nothing = {{0, 1, EMPTY}, {0, 1, EMPTY}, 0};

static sequence_t concatenate(sequence_t a, sequence_t b)
{
    int code = a.code == EMPTY ? b.code : b.code == EMPTY || b.code == a.code ? a.code : MIXED;
    return (sequence_t){a.hash * b.power + b.hash, a.power * b.power, code};
}

static fold_t append(fold_t a, fold_t b)
{
    return (fold_t){concatenate(a.exact, b.exact), concatenate(a.shape, b.shape),
                    a.flags | b.flags};
}

static fold_t repeat(fold_t item, MPI_Count count)
{
    fold_t all = nothing;
    for (; count > 0; count /= 2) {
        if (count % 2 == 1)
            all = append(all, item);
        if (count > 1)
            item = append(item, item);
    }
    return all;
}

static int shape_code(strata_class_t kind, int size)
{
    return (int)kind * SIZES + __builtin_ctz((unsigned)size) % SIZES;
}

static int exact_code(const strata_basic_t *basic)
{
    int number = check.datatypes->number_of(basic);
    return number >= 0 ? number : UNNAMED + shape_code(basic->kind, basic->size);
}

/* A complex number has the shape of its halves. */
static int shape_of(const strata_basic_t *basic)
{
    return basic->kind == STRATA_CLASS_COMPLEX ? shape_code(STRATA_CLASS_FLOATING, basic->size / 2)
                                               : shape_code(basic->kind, basic->size);
}

static uint32_t flags_of(const strata_basic_t *basic)
{
    return basic->kind != STRATA_CLASS_BYTE ? 0 : basic->handle == MPI_BYTE ? HAS_BYTE : HAS_PACKED;
}

static sequence_t single(int code)
{
    return (sequence_t){match_mix(1, (uint64_t)code), 0xd1342543de82ef95U, code};
}

static bool is_uniform(const strata_type_t *type)
{
    return type->basic != NULL && type->basic->kind != STRATA_CLASS_PAIR;
}

static fold_t fold(const strata_type_t *type, MPI_Count bytes);

/* For at most one item. */
static fold_t fold_parts(const strata_type_t *type, MPI_Count bytes)
{
    fold_t all = nothing, part = nothing;
    const strata_type_t *child, *last = NULL;
    MPI_Count count = 0, last_bytes = 0;
    for (size_t i = 0; bytes > 0 && (child = check.datatypes->part(type, i, &count)) != NULL; i++) {
        MPI_Count taken = count * child->size < bytes ? count * child->size : bytes;
        if (child != last || taken != last_bytes)
            part = fold(child, taken);
        all = append(all, part);
        last = child;
        last_bytes = taken;
        bytes -= taken;
    }
    return all;
}

/* An element that is cut counts as a whole one. */
static fold_t fold(const strata_type_t *type, MPI_Count bytes)
{
    if (is_uniform(type)) {
        const strata_basic_t *basic = type->basic;
        fold_t element = {single(exact_code(basic)), single(shape_of(basic)), flags_of(basic)};
        if (basic->kind == STRATA_CLASS_COMPLEX)
            element.shape = concatenate(element.shape, element.shape);
        return repeat(element, (bytes - 1) / basic->size + 1);
    }
    fold_t items = nothing;
    if (bytes >= type->size)
        items = repeat(fold_parts(type, type->size), bytes / type->size);
    return append(items, fold_parts(type, bytes % type->size));
}

static void sketch_run(digest_t *digest, int code, MPI_Count count)
{
    int run = 0;
    while (run < SKETCH_RUNS && digest->counts[run] > 0)
        run++;
    if (run > 0 && digest->codes[run - 1] == code)
        count += digest->counts[--run];
    if (run == SKETCH_RUNS || count > UINT16_MAX)
        digest->flags |= SKETCH_CUT;
    if (run < SKETCH_RUNS) {
        digest->codes[run] = (uint8_t)code;
        digest->counts[run] = count < UINT16_MAX ? (uint16_t)count : UINT16_MAX;
    }
}

static void sketch(digest_t *digest, const strata_type_t *type, MPI_Count items)
{
    if (is_uniform(type)) {
        sketch_run(digest, exact_code(type->basic), items * type->elements);
        return;
    }
    for (MPI_Count item = 0; item < items && item <= SKETCH_RUNS; item++) {
        const strata_type_t *child;
        MPI_Count count = 0;
        for (size_t i = 0; !(digest->flags & SKETCH_CUT) &&
                           (child = check.datatypes->part(type, i, &count)) != NULL;
             i++)
            sketch(digest, child, count);
    }
    if (items > SKETCH_RUNS)
        digest->flags |= SKETCH_CUT;
}

static uint32_t condense(sequence_t sequence)
{
    return sequence.code >= 0 ? (uint32_t)sequence.code
                              : (uint32_t)match_mix(sequence.hash, sequence.power) | HASHED;
}

digest_t digest_of(const strata_type_t *type, MPI_Count bytes)
{
    if (type == NULL || bytes <= 0 || type->size <= 0)
        return (digest_t){0};
    if (strata_likely(is_uniform(type)))
        return (digest_t){.exact = (uint32_t)exact_code(type->basic),
                          .shape = (uint32_t)shape_of(type->basic),
                          .flags = flags_of(type->basic)};
    fold_t all = fold(type, bytes);
    digest_t digest = {
        .exact = condense(all.exact), .shape = condense(all.shape), .flags = all.flags};
    if (digest.exact & HASHED)
        sketch(&digest, type, 1);
    return digest;
}

likeness_t digest_compare(const digest_t *a, const digest_t *b)
{
    uint32_t flags = a->flags | b->flags;
    if (a->exact == b->exact || (flags & HAS_PACKED))
        return LIKENESS_SAME;
    if (a->shape == b->shape)
        return LIKENESS_RENAMED;
    return flags & HAS_BYTE ? LIKENESS_RAW : LIKENESS_NONE;
}

static int size_of(int code)
{
    const strata_basic_t *basic = check.datatypes->numbered(code);
    return basic != NULL ? basic->size : 1 << code % SIZES;
}

static void write_run(char *text, size_t *used, const char *before, int code, MPI_Count count)
{
    static const char *const classes[] = {"opaque", "character", "integer", "unsigned",
                                          "real",   "complex",   "logical", "pair"};
    const strata_basic_t *basic = check.datatypes->numbered(code);
    char name[32], number[32] = "";
    if (basic == NULL)
        snprintf(name, sizeof(name), "%d-byte %s", size_of(code), classes[code / SIZES % 8]);
    if (count != 1 || before[0] == '\0')
        snprintf(number, sizeof(number), "%lld x ", (long long)count);
    if (*used < DIGEST_TEXT)
        *used += (size_t)snprintf(text + *used, DIGEST_TEXT - *used, "%s%s%s", before, number,
                                  basic != NULL ? basic->name : name);
}

static void write_sketch(const digest_t *digest, MPI_Count bytes, char *text)
{
    MPI_Count item = 0;
    for (int run = 0; run < SKETCH_RUNS; run++)
        item += (MPI_Count)digest->counts[run] * size_of(digest->codes[run]);
    bool cut = digest->flags & SKETCH_CUT, whole = !cut && item > 0 && bytes % item == 0;
    size_t used = (size_t)snprintf(text, DIGEST_TEXT, whole ? "%lld x " : "%lld bytes of ",
                                   (long long)(whole ? bytes / item : bytes));
    for (int run = 0; run < SKETCH_RUNS && digest->counts[run] > 0; run++)
        write_run(text, &used, run == 0 ? "{" : ", ", digest->codes[run], digest->counts[run]);
    if (used < DIGEST_TEXT)
        snprintf(text + used, DIGEST_TEXT - used, cut ? ", ...}" : "}");
}

const char *digest_text(const digest_t *digest, MPI_Count bytes, char text[DIGEST_TEXT])
{
    size_t used = 0;
    if (bytes == 0)
        snprintf(text, DIGEST_TEXT, "no data");
    else if (!(digest->exact & HASHED))
        write_run(text, &used, "", (int)digest->exact, bytes / size_of((int)digest->exact));
    else
        write_sketch(digest, bytes, text);
    return text;
}

const char *likeness_remark(likeness_t likeness)
{
    if (likeness == LIKENESS_RENAMED)
        return "; that works only where these types are stored alike";
    return likeness == LIKENESS_RAW ? "; the standard lets MPI_BYTE match only MPI_BYTE" : "";
}
