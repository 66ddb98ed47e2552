/* What one rank's `flow` mails to another's. A transport that spoils messages may spoil it too, so
 * it is sealed with a hash. */
#ifndef FLOW_LETTER_H
#define FLOW_LETTER_H

#include <strata/base.h>

#pragma GCC visibility push(hidden)

typedef enum subject {
    SUBJECT_DISPATCHES,
    SUBJECT_QUERY,
    SUBJECT_ANSWER,
} subject_t;

/* All zero is empty. */
typedef struct letter {
    int receiver;
    subject_t subject;
    char *bytes;
    size_t size, capacity;
} letter_t;

/* Makes it longer, and returns the new bytes; NULL without memory. */
char *letter_extend(letter_t *letter, size_t size);

/* Seals it, gives it to `checksum`'s `mail` or `reply`, and frees it. It ignores an empty one. */
void letter_send(letter_t letter, void (*by)(int world_rank, const void *bytes, size_t size));

/* The examiner's `letter`. */
void letter_receive(const void *bytes, size_t size);

#pragma GCC visibility pop

#endif
