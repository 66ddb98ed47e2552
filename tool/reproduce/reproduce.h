/* `strata reproduce`: from the recipe of a failing operation to a program in C. A recipe comes from
 * a record, so no text of it reaches the program unchecked. */
#ifndef TOOL_REPRODUCE_REPRODUCE_H
#define TOOL_REPRODUCE_REPRODUCE_H

#include "tool/report/base/pool.h"

#include <jansson.h>
#include <stdio.h>

/* As strata_class_t numbers them. */
typedef enum shape_class {
    SHAPE_BYTE,
    SHAPE_CHARACTER,
    SHAPE_SIGNED,
    SHAPE_UNSIGNED,
    SHAPE_FLOATING,
    SHAPE_COMPLEX,
    SHAPE_LOGICAL,
    SHAPE_PAIR,
} shape_class_t;

/* A datatype, or `count` items of one within another. */
typedef struct shape {
    const char *name; /* of a predefined type */
    shape_class_t class;
    int64_t size, lb, extent;
    int64_t low, high; /* bound the data of one item */
    struct shape *parts;
    size_t part_count;
    int64_t displacement, count, stride;
    bool simplified; /* it is not quite the program's */
    bool has_pairs;
} shape_t;

/* ---- shape.c ---- */

/* A type that the recipe lacks is MPI_BYTE. False if it makes no sense; free it all the same. */
bool shape_read(const json_t *type, shape_t *shape, pool_t *pool);
void shape_free(shape_t *shape);

/* Writes `make_NAME_type`, and `walk_NAME_item`, which calls `visit` on the data of an item. */
void shape_write(FILE *out, const shape_t *shape, const char *name);

/* ---- The program ---- */

typedef enum form {
    FORM_BLOCKING,
    FORM_NONBLOCKING,
    FORM_PERSISTENT,
} form_t;

typedef struct script {
    FILE *out;
    pool_t *pool;
    const json_t *recipe;
    const char *send_call, *receive_call; /* identifiers, without the _c of a large count */
    shape_t send, receive;
    int64_t bytes;
    int ranks, root, sender, receiver;
    bool in_place;
} script_t;

/* "MPI_Iallgatherv" gives "allgatherv". */
const char *script_stem(const script_t *script, const char *call, form_t *form);

/* Writes one call of any form that ends in `arguments`, and the wait for it. */
void script_write_call(const script_t *script, const char *call, const char *arguments);

/* Each writes `run`, which returns how much was wrong on its rank, and what that needs. They return
 * NULL, or why there can be no program. */
const char *message_write(const script_t *script);
const char *collective_write(const script_t *script);
const char *reduction_write(const script_t *script);

/* What the first two share: the two types, and buffers that are filled and checked through them. */
const char *buffers_write(const script_t *script);

/* Writes all of the program to `out`. Returns as those do. */
const char *program_write(FILE *out, const json_t *recipe, const char *library, pool_t *pool);

#endif
