/* Sets of numbers, such as "0-3,8,16-/2", for the switches that select by rank and by phase. */
#ifndef SWITCH_SETS_H
#define SWITCH_SETS_H

#include <errno.h>
#include <stdlib.h>
#include <strata/switch.h>

/* Each set has the stack at the same place. */
typedef struct sets {
    strata_words_t sets;
    strata_words_t stacks;
} sets_t;

static inline bool sets_read_number(const char **text, uint64_t *number)
{
    char *end;
    if (**text < '0' || **text > '9')
        return false;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

/* False if the text is no set. */
static inline bool sets_read(const char *text, uint64_t number, bool *holds)
{
    *holds = false;
    do {
        uint64_t first, last, step = 1;
        if (!sets_read_number(&text, &first))
            return false;
        last = first;
        if (*text == '-') {
            text++;
            last = UINT64_MAX;
            if (*text != '\0' && *text != ',' && *text != '/' && !sets_read_number(&text, &last))
                return false;
            if (*text == '/' && (text++, !sets_read_number(&text, &step)))
                return false;
        }
        if (last < first || step == 0)
            return false;
        *holds |= number >= first && number <= last && (number - first) % step == 0;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

/* The place of the first set that holds the number. */
static inline int sets_choose(const sets_t *sets, uint64_t number)
{
    bool holds;
    int saved = errno, choice = STRATA_SWITCH_NONE;
    for (size_t i = sets->sets.count; i-- > 0;)
        if (sets_read(sets->sets.items[i], number, &holds) && holds)
            choice = (int)i;
    errno = saved;
    return choice;
}

/* Checks the sets, which come from `option`, and installs a rule with no `choose`. */
static inline strata_status_t sets_open(strata_instance_t *self, const sets_t *sets,
                                        const char *option, const strata_switch_t **service)
{
    bool holds;
    for (size_t i = 0; i < sets->sets.count; i++) {
        if (sets_read(sets->sets.items[i], 0, &holds))
            continue;
        strata_fail(self, option, "'%s' is not a set of %s", sets->sets.items[i], option);
        strata_hint(self, "write a set with no blanks, like 3 or 0-3,8 or 4- or 0-/2");
        return STRATA_ERR_FAILED;
    }
    return strata_switch_open(self, (strata_switch_rule_t){.stacks = sets->stacks}, service);
}

#endif
