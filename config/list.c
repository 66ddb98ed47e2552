/* Writes and reads the lists in STRATA_WITH and STRATA_SET. */
#include "config/list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool needs_escape(unsigned long byte)
{
    return byte == ',' || byte == '%' || (byte > 0 && byte < ' ');
}

const char *config_list_encode(config_arena_t *arena, config_names_t items)
{
    config_names_t encoded = {0};
    for (size_t i = 0; i < items.count; i++) {
        char *out = config_allocate(arena, 3 * strlen(items.items[i]) + 1);
        config_names_add(arena, &encoded, out);
        for (const char *in = items.items[i]; *in != '\0'; in++) {
            if (needs_escape((unsigned char)*in))
                out += snprintf(out, sizeof("%XX"), "%%%02X", (unsigned char)*in);
            else
                *out++ = *in;
        }
    }
    return config_join(arena, encoded, ",");
}

/* Any other percent sign stands for itself, so a path such as "my%20tools" can be typed as is. */
static const char *decode(config_arena_t *arena, const char *in)
{
    char *item = config_allocate(arena, strlen(in) + 1);
    for (char *out = item; *in != '\0'; out++) {
        unsigned long byte = 0;
        if (*in == '%' && strspn(in + 1, "0123456789ABCDEFabcdef") >= 2)
            byte = strtoul((char[]){in[1], in[2], '\0'}, NULL, 16);
        if (needs_escape(byte)) {
            *out = (char)byte;
            in += 3;
        } else {
            *out = *in++;
        }
    }
    return item;
}

config_names_t config_list_decode(config_arena_t *arena, const char *list)
{
    config_names_t pieces = config_split(arena, list, ",");
    config_names_t items = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i] + strspn(pieces.items[i], " ");
        if (*piece != '\0')
            config_names_add(arena, &items, decode(arena, piece));
    }
    return items;
}
