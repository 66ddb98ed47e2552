/* Parses the value of an option, for every type in strata/option.h. */
#include "config/value.h"

#include "config/names.h"
#include "config/words.h"

#include <float.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef union value {
    bool flag;
    uint64_t whole;
    double real;
    const char *string;
    int choice;
    strata_counts_t counts;
    strata_words_t words;
} value_t;

typedef struct unit {
    const char *names; /* in lower case, separated by blanks */
    long double factor;
} unit_t;

static const config_type_t types[] = {
    [STRATA_OPT_FLAG] = {"on|off", sizeof(bool), "on or off"},
    [STRATA_OPT_COUNT] = {"count", sizeof(uint64_t), "a whole number, 0 or more and below 2^64"},
    [STRATA_OPT_REAL] = {"number", sizeof(double), "a number such as 0.25 or 1e-3"},
    [STRATA_OPT_DURATION] = {"duration", sizeof(uint64_t),
                             "a duration such as 250ms, 1.5s, 2m or 1h"},
    [STRATA_OPT_SIZE] = {"size", sizeof(uint64_t), "a size such as 512, 64K or 8MiB"},
    [STRATA_OPT_STRING] = {"text", sizeof(const char *), "any text"},
    [STRATA_OPT_CHOICE] = {"choice", sizeof(int), "one of its choices"},
    [STRATA_OPT_COUNTS] = {"counts", sizeof(strata_counts_t), "whole numbers, such as 2 4 8"},
    [STRATA_OPT_WORDS] = {"words", sizeof(strata_words_t), "words, with each quote closed"},
    [STRATA_OPT_STACKS] = {"stacks", sizeof(strata_words_t),
                           "names of stacks, with each quote closed"},
};

/* In both tables the first unit is that of a bare number. */
static const unit_t time_units[] = {
    {"s sec secs second seconds", 1e9L},
    {"ns", 1},
    {"us \xC2\xB5s \xCE\xBCs", 1e3L},
    {"ms", 1e6L},
    {"m min mins minute minutes", 60e9L},
    {"h hour hours", 3600e9L},
    {"d day days", 86400e9L},
    {0},
};

static const unit_t size_units[] = {
    {"b byte bytes", 1},   {"k kb kib", 0x1p10L}, {"m mb mib", 0x1p20L},
    {"g gb gib", 0x1p30L}, {"t tb tib", 0x1p40L}, {0},
};

const config_type_t *config_type(strata_option_type_t type)
{
    return type >= STRATA_OPT_FLAG && (size_t)type < sizeof(types) / sizeof(*types) ? &types[type]
                                                                                    : NULL;
}

bool config_flag_parse(const char *text, bool *flag)
{
    static const char *const pairs[] = {"off", "on", "no", "yes", "false", "true", "0", "1", NULL};
    int place = config_names_find(config_names_of(pairs), text);
    if (place >= 0)
        *flag = place % 2 == 1;
    return place >= 0;
}

/* Reads a decimal number, whatever locale the program has set. Returns what follows, or NULL. */
static const char *read_number(const char *text, long double *number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain == (locale_t)0)
        return NULL;
    char *end;
    *number = strtold_l(text, &end, plain);
    freelocale(plain);
    bool decimal = (size_t)(end - text) <= strspn(text, "0123456789+-.eE");
    return end != text && decimal ? end : NULL;
}

static bool round_to_whole(long double number, uint64_t *whole)
{
    if (number < 0 || number >= 0x1p64L)
        return false;
    *whole = (uint64_t)number;
    if (number - (long double)*whole >= 0.5L)
        ++*whole;
    /* Zero often means "off" or "at once", which is not what a tiny value asks for. */
    return *whole != 0 || number == 0;
}

/* A point is refused, since 1.000 is a thousand in much of the world. */
static bool parse_count(const char *text, uint64_t *count)
{
    long double number;
    const char *rest = read_number(text, &number);
    return rest != NULL && *rest == '\0' && strpbrk(text, ".-") == NULL &&
           round_to_whole(number, count);
}

static bool parse_real(const char *text, double *real)
{
    long double number;
    const char *rest = read_number(text, &number);
    if (rest == NULL || *rest != '\0' || number > DBL_MAX || number < -DBL_MAX)
        return false;
    *real = (double)number;
    return true;
}

static bool parse_quantity(config_arena_t *arena, const char *text, const unit_t *units,
                           uint64_t *quantity)
{
    long double number;
    const char *name = read_number(text, &number);
    if (name == NULL)
        return false;
    name += strspn(name, " ");
    for (const unit_t *unit = units; unit->names != NULL; unit++) {
        if (*name != '\0' && config_names_find(config_split(arena, unit->names, " "), name) < 0)
            continue;
        if (unit->factor == 1 && strchr(text, '.') != NULL)
            return false;
        return round_to_whole(number * unit->factor, quantity);
    }
    return false;
}

static bool parse_counts(config_arena_t *arena, const char *text, strata_counts_t *counts)
{
    config_names_t pieces = config_split(arena, text, " ,");
    uint64_t *items = config_allocate(arena, pieces.count * sizeof(*items));
    for (size_t i = 0; i < pieces.count; i++)
        if (!parse_count(pieces.items[i], &items[i]))
            return false;
    *counts = (strata_counts_t){items, pieces.count};
    return true;
}

static bool parse_words(config_arena_t *arena, const char *text, strata_words_t *list)
{
    config_words_t words = config_words_split(arena, text, false);
    const char **items = config_allocate(arena, (words.count + 1) * sizeof(*items));
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i].unclosed)
            return false;
        items[i] = words.items[i].text;
    }
    *list = (strata_words_t){items, words.count};
    return true;
}

static bool parse(config_arena_t *arena, const strata_option_t *option,
                  const config_argument_t *argument, value_t *value)
{
    const char *text = config_words_tidy(arena, argument->value);
    switch (option->type) {
    case STRATA_OPT_FLAG:
        return config_flag_parse(text, &value->flag);
    case STRATA_OPT_COUNT:
        return parse_count(text, &value->whole);
    case STRATA_OPT_REAL:
        return parse_real(text, &value->real);
    case STRATA_OPT_DURATION:
        return parse_quantity(arena, text, time_units, &value->whole);
    case STRATA_OPT_SIZE:
        return parse_quantity(arena, text, size_units, &value->whole);
    case STRATA_OPT_STRING:
        value->string = argument->value;
        return true;
    case STRATA_OPT_CHOICE:
        value->choice = config_names_find(config_split(arena, option->choices, " "), text);
        return value->choice >= 0;
    case STRATA_OPT_COUNTS:
        return parse_counts(arena, text, &value->counts);
    case STRATA_OPT_WORDS:
    case STRATA_OPT_STACKS:
        /* "" is the only way to write an empty list in a file. */
        return parse_words(arena, *text == '\0' ? "" : argument->written, &value->words);
    }
    return false;
}

bool config_value_parse(config_arena_t *arena, const char *owner, const strata_option_t *option,
                        const config_argument_t *argument, void *field, config_error_t *error)
{
    const config_type_t *type = config_type(option->type);
    value_t value = {0};
    if (parse(arena, option, argument, &value)) {
        memcpy(field, &value, type->size);
        return true;
    }
    config_fail(error, argument->origin, "%s: bad value '%s' for option '%s'", owner,
                argument->value, option->name);
    if (argument->value[0] == '=')
        return config_hint(error, "leave out the '='");
    if (option->type == STRATA_OPT_CHOICE)
        return config_suggest(error, argument->value, config_split(arena, option->choices, " "),
                              "choices");
    return config_hint(error, "expected %s", type->expected);
}
