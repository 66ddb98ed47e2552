/* Decides which calls get the fault. */
#include "inject.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/chain.h>
#include <string.h>

enum {
    RANK_SEEDED = -1,
    RANK_ALL = -2,
    PURPOSE_RANK = 0,
    PURPOSE_OCCURRENCE = 1,
};

static struct {
    int rank;
    bool any_phase, any_site;
    uint64_t phase, offset, first;
    size_t binary_length; /* of the name at the start of the option `site` */
} wanted;

static _Atomic uint64_t occurrences;
static const strata_site_t *_Atomic found_site;

/* SplitMix64. */
static uint64_t scramble(uint64_t value)
{
    value += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint64_t choice_seeded(uint64_t purpose, uint64_t limit)
{
    return scramble(scramble(inject.config->seed) + purpose) % limit;
}

static bool parse_number(const char *text, int base, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, base);
    return isdigit((unsigned char)text[0]) && *end == '\0' && errno == 0;
}

static strata_status_t parse_rank(const char *text)
{
    uint64_t rank;
    if (strcmp(text, "seeded") == 0)
        wanted.rank = RANK_SEEDED;
    else if (strcmp(text, "all") == 0)
        wanted.rank = RANK_ALL;
    else if (parse_number(text, 10, &rank) && rank <= INT_MAX)
        wanted.rank = (int)rank;
    else
        return strata_fail(inject.self, "rank", "'%s' is not a rank, 'seeded' or 'all'", text);
    if (strata_world_size() > 0 && wanted.rank >= strata_world_size())
        return strata_fail(inject.self, "rank", "the job has no rank %d, as its size is %d",
                           wanted.rank, strata_world_size());
    return STRATA_OK;
}

static strata_status_t parse_site(const char *text)
{
    const char *plus = strrchr(text, '+'), *offset = plus != NULL ? plus + 1 : text;
    wanted.any_site = strcmp(text, "any") == 0;
    wanted.binary_length = plus != NULL ? (size_t)(plus - text) : 0;
    if (wanted.any_site ||
        (strncmp(offset, "0x", 2) == 0 && parse_number(offset, 16, &wanted.offset)))
        return STRATA_OK;
    strata_status_t status =
        strata_fail(inject.self, "site", "'%s' is not a site such as app+0x12f4", text);
    strata_hint(inject.self, "inject.list=on prints the sites that a run executes");
    return status;
}

strata_status_t choice_open(void)
{
    const inject_config_t *config = inject.config;
    for (size_t i = 0; i < config->calls.count; i++)
        if (strata_function_id(config->calls.items[i]) < 0)
            return strata_fail(inject.self, "call", "there is no MPI function '%s'",
                               config->calls.items[i]);
    wanted.any_phase = strcmp(config->phase, "any") == 0;
    if (!wanted.any_phase && !parse_number(config->phase, 10, &wanted.phase))
        return strata_fail(inject.self, "phase", "'%s' is not a phase or 'any'", config->phase);
    if (config->among == 0 || config->every == 0)
        return strata_fail(inject.self, config->among == 0 ? "among" : "every",
                           "the number must be at least 1");
    wanted.first = config->occurrence != 0 ? config->occurrence
                                           : 1 + choice_seeded(PURPOSE_OCCURRENCE, config->among);
    strata_status_t status = parse_rank(config->rank);
    return status == STRATA_OK ? parse_site(config->site) : status;
}

bool choice_takes_rank(void)
{
    int rank = strata_world_rank(), size = strata_world_size();
    if (wanted.rank == RANK_SEEDED)
        return size > 0 && rank == (int)choice_seeded(PURPOSE_RANK, (uint64_t)size);
    return wanted.rank == RANK_ALL || wanted.rank == rank;
}

static bool takes_function(const strata_signature_t *function)
{
    const strata_words_t *calls = &inject.config->calls;
    for (size_t i = 0; i < calls->count; i++)
        if (strcmp(calls->items[i], function->name) == 0)
            return true;
    return calls->count == 0 && function->kind != STRATA_KIND_INIT &&
           function->kind != STRATA_KIND_FINALIZE;
}

/* The option names the binary by its path, or by the last parts of it. */
static bool takes_site(const strata_site_t *site)
{
    if (wanted.any_site || site == found_site)
        return true;
    if (site->address == NULL || site->location.offset != wanted.offset)
        return false;
    const char *path = truth_binary(site);
    size_t length = strlen(path), name = wanted.binary_length;
    if (name > 0 &&
        (name > length || strncmp(path + length - name, inject.config->site, name) != 0 ||
         (name < length && path[length - name - 1] != '/')))
        return false;
    found_site = site;
    return true;
}

bool choice_takes_call(strata_call_t *call, spot_t spot)
{
    return takes_function(spot.function) && takes_site(spot.site) &&
           (wanted.any_phase || inject.phases->current().number == wanted.phase) &&
           message_suits(call);
}

uint64_t choice_count(void)
{
    const inject_config_t *config = inject.config;
    uint64_t occurrence = ++occurrences, since = occurrence - wanted.first;
    bool due = occurrence >= wanted.first && since % config->every == 0 &&
               (config->times == 0 || since / config->every < config->times);
    return due ? occurrence : 0;
}
