/* The form of STRATA_WITH and STRATA_SET: items separated by commas. Within an item, %XX stands for
 * a comma, a percent sign or a control character, so a list is one line whatever it holds. */
#ifndef CONFIG_LIST_H
#define CONFIG_LIST_H

#include "config/arena.h"

const char *config_list_encode(config_arena_t *arena, config_names_t items);

/* Drops empty items, and the spaces that start one. */
config_names_t config_list_decode(config_arena_t *arena, const char *list);

#endif
