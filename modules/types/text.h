/* Writes layouts and datatypes for people. */
#ifndef TYPES_TEXT_H
#define TYPES_TEXT_H

#include "object.h"
#include "types.h"

/* A buffer that is filled from the front. What does not fit is dropped. */
typedef struct text {
    char *at;
    size_t left;
} text_t;

text_t text_begin(char *buffer, size_t size);
void text_add(text_t *text, const char *format, ...) STRATA_PRINTF(2, 3);

/* "2 x struct S {0: int a, 8: double d[2]}" */
void text_add_type(text_t *text, const strata_object_t *object);

/* "2 x {0: MPI_INT, 8: 2 x MPI_DOUBLE} of extent 24" */
void text_add_datatype(text_t *text, const access_t *access);

/* "the stack variable 's'" */
void text_add_object(text_t *text, const object_t *object);

#endif
