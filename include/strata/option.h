/* Option tables: one declaration drives parsing, checking and `strata modules`. */
#ifndef STRATA_OPTION_H
#define STRATA_OPTION_H

#include <strata/base.h>

/* Each type names the C type of the field that receives the value. */
typedef enum strata_option_type {
    STRATA_OPT_FLAG = 1, /* bool: on, off, yes, no, true, false, 1, 0 */
    STRATA_OPT_COUNT,    /* uint64_t: a whole number, 0 or more */
    STRATA_OPT_REAL,     /* double */
    STRATA_OPT_DURATION, /* uint64_t, nanoseconds: 250ms, 1.5s, 2m, 1h; a bare number is seconds */
    STRATA_OPT_SIZE,     /* uint64_t, bytes: 512, 64K, 8MiB */
    STRATA_OPT_STRING,   /* const char *, valid until exit */
    STRATA_OPT_CHOICE,   /* int: the value's place, from 0, in `choices` */
    STRATA_OPT_COUNTS,   /* strata_counts_t: whole numbers, separated by blanks or commas */
    STRATA_OPT_WORDS,    /* strata_words_t: words separated by blanks, quoted if they hold one */
    STRATA_OPT_STACKS,   /* strata_words_t: stacks, which must exist and must not lead back here */
} strata_option_type_t;

typedef struct strata_counts {
    const uint64_t *items;
    size_t count;
} strata_counts_t;

typedef struct strata_words {
    const char *const *items;
    size_t count;
} strata_words_t;

/* A table ends with an entry whose name is NULL. */
typedef struct strata_option {
    const char *name;
    strata_option_type_t type;
    const char *fallback; /* the default, parsed like user input; NULL if the option is required */
    const char *help;
    size_t offset;       /* of the field in the module's configuration structure */
    const char *choices; /* STRATA_OPT_CHOICE: the values, separated by blanks */
    const char
        *parallels; /* lists: an option with as many items as this one, unless this is empty */
} strata_option_t;

#endif
