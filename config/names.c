/* Matches what people type against known names, in any locale. */
#include "config/names.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 64
};

static char lower(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return (char)(letter - 'A' + 'a');
    return letter;
}

static size_t common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] != '\0' && lower(a[length]) == lower(b[length]))
        length++;
    return length;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with their neighbour. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strlen(a);
    size_t columns = strlen(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return SIZE_MAX;

    size_t cost[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = cost[i % 3];
        const size_t *above = cost[(i + 2) % 3];
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            size_t change = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            row[j] = smaller(change, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], cost[(i + 1) % 3][j - 2] + 1);
        }
    }
    return cost[rows % 3][columns];
}

config_names_t config_names_of(const char *const *table)
{
    config_names_t names = {.items = (const char **)table};
    while (table[names.count] != NULL)
        names.count++;
    return names;
}

int config_names_find(config_names_t names, const char *word)
{
    int found = -1;
    for (size_t i = 0; i < names.count; i++) {
        size_t same = common_start(names.items[i], word);
        if (names.items[i][same] == '\0' && word[same] == '\0' &&
            (found < 0 || strcmp(names.items[i], word) == 0))
            found = (int)i;
    }
    return found;
}

const char *config_names_nearest(config_names_t names, const char *word)
{
    size_t tolerated = smaller((strlen(word) + 2) / 3, 3);
    size_t least = tolerated + 1;
    const char *nearest = NULL;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        size_t edits = distance(word, name);
        /* A shortened or lengthened name, such as "arg" or "profiling", counts as a slip. */
        size_t same = common_start(word, name);
        if (same >= 5 || (same >= 3 && (word[same] == '\0' || name[same] == '\0')))
            edits = smaller(edits, tolerated);
        if (edits < least && edits < strlen(name)) {
            least = edits;
            nearest = name;
        }
    }
    return nearest;
}

bool config_suggest(config_error_t *error, const char *word, config_names_t names,
                    const char *kinds)
{
    const char *nearest = config_names_nearest(names, word);
    if (nearest != NULL)
        return config_hint(error, "did you mean '%s'?", nearest);
    if (names.count == 0)
        return config_hint(error, "there are no %s", kinds);

    char list[sizeof(error->hint)];
    size_t used = 0;
    for (size_t i = 0; i < names.count && used < sizeof(list); i++)
        used += (size_t)snprintf(list + used, sizeof(list) - used, "%s%s", i == 0 ? "" : ", ",
                                 names.items[i]);
    return config_hint(error, "the %s are: %s", kinds, list);
}

char *config_lower_case(config_arena_t *arena, const char *text)
{
    char *copy = config_copy(arena, text, strlen(text));
    for (char *letter = copy; *letter != '\0'; letter++)
        *letter = lower(*letter);
    return copy;
}

bool config_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool config_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}
