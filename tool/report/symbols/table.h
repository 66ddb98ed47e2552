/* What is known of binaries and their addresses. For the files of this folder. */
#ifndef TOOL_REPORT_SYMBOLS_TABLE_H
#define TOOL_REPORT_SYMBOLS_TABLE_H

#include "tool/report/symbols/binary.h"
#include "tool/report/symbols/relay.h"

typedef struct known_binary {
    object_t object; /* owns its path and build ID */
    const char *path;
    size_t number;
    bool is_open;
    bool is_local; /* the relay does not have it */
    binary_t binary;
} known_binary_t;

typedef enum wanted {
    WANTED_PLACE,
    WANTED_FRAMES,
    WANTED_SYMBOL,
    WANTED_KINDS,
} wanted_t;

/* It has no padding. */
typedef struct question {
    known_binary_t *known;
    uint64_t wanted;
    uint64_t offset;
    const char *call; /* the pool's, or NULL */
} question_t;

/* Why an address has no line, from the mildest. */
typedef enum lack {
    LACK_NOTHING,
    LACK_LINE,
    LACK_UNIT,      /* there is no debug information at all */
    LACK_CERTAINTY, /* it has one, but is the code of another line too */
    LACK_KINDS,
} lack_t;

typedef struct answer {
    question_t question;
    inlined_t *frames; /* ended by a NULL place; one for WANTED_PLACE, and NULL for a symbol */
    const char *symbol;
    lack_t lack;
    const char *note; /* on that lack, for the application's binaries */
} answer_t;

struct symbols {
    pool_t *pool;
    search_path_t search;
    symbols_relay_t relay;
    map_t binaries; /* of known_binary_t, by identity */
    map_t answers;  /* by question */
    map_t places;
};

known_binary_t *symbols_know(symbols_t *symbols, const object_t *object);

/* Takes over its frames. An earlier answer to the question stands. */
const answer_t *symbols_keep(symbols_t *symbols, answer_t answer);

/* lookup.c. The first opens the binary, and tells whether this node has it. */
bool symbols_open(symbols_t *symbols, known_binary_t *known);
answer_t symbols_look_up(symbols_t *symbols, question_t question);

/* relay.c. NULL if there is no relay, or it has no answer. */
const answer_t *symbols_ask(symbols_t *symbols, question_t question);

#endif
