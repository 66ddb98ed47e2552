/* Matches what people type against known names, in any locale. */
#ifndef CONFIG_NAMES_H
#define CONFIG_NAMES_H

#include "config/arena.h"
#include "config/plan.h"

/* Wraps a table that ends with NULL. The result must not be added to. */
config_names_t config_names_of(const char *const *table);

/* The place of `word` among the names, whatever its case, or -1. An exact match is preferred. */
int config_names_find(config_names_t names, const char *word);

/* The name that `word` is most likely a slip for, or NULL. */
const char *config_names_nearest(config_names_t names, const char *word);

/* Sets the hint to "did you mean ...?", or else to "the KINDS are ...", and returns false. */
bool config_suggest(config_error_t *error, const char *word, config_names_t names,
                    const char *kinds);

char *config_lower_case(config_arena_t *arena, const char *text);

bool config_starts_with(const char *text, const char *start);
bool config_ends_with(const char *text, const char *end);

#endif
