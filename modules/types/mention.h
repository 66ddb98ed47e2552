/* Asks the source whether a variable can be in use at a call.
 *
 * An optimiser lends a variable's stack slot to unnamed temporaries until the variable is first
 * used, and the debug information does not say when that is. */
#ifndef TYPES_MENTION_H
#define TYPES_MENTION_H

#include "scope.h"

typedef enum mention {
    MENTION_UNKNOWN = 1, /* the source is missing, or has changed */
    MENTION_NONE,        /* nothing has named it since its declaration */
    MENTION_ASIDE,       /* only blocks that have ended, and that need not have run */
    MENTION_EARLIER,
    MENTION_HERE, /* in the statement of the call */
} mention_t;

/* For a visible variable. It needs the lock, and reads the file once for each pair. With
 * MENTION_HERE, `*statement` is the text of that, which lives until exit. */
mention_t mention_of(scope_t *scope, variable_t *variable, const char **statement);

/* Whether a statement, which may be NULL, has this word in any case. */
bool mention_has_word(const char *statement, const char *word);

#endif
