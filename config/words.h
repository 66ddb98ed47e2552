/* Splits a line into words, however its blanks and quotes were typed. */
#ifndef CONFIG_WORDS_H
#define CONFIG_WORDS_H

#include "config/arena.h"

typedef struct config_word {
    const char *text;  /* without its quotes; if it has none, without invisible characters */
    const char *start; /* where it lies in the line, quotes included */
    const char *end;
    bool quoted;
    bool unclosed; /* it starts with a quote that has no partner, and which stays in `text` */
} config_word_t;

typedef struct config_words {
    config_word_t *items;
    size_t count;
} config_words_t;

/* With `comments`, a `#` outside quotes ends the line. */
config_words_t config_words_split(config_arena_t *arena, const char *line, bool comments);

/* The words from `first` on, with their quotes, and with one space between them. */
const char *config_words_join(config_arena_t *arena, config_words_t words, size_t first);

/* The text without invisible characters, and with one space for each inner run of blanks. */
const char *config_words_tidy(config_arena_t *arena, const char *text);

#endif
