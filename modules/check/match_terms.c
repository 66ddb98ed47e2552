/* Reads a collective's terms from its arguments, before the library has judged them. */
#include "match_data.h"

#include <string.h>

enum {
    MOST_FAMILIES = 512,
    MOST_FUNCTIONS = 4096,
    FAMILY_END = 1, /* no more collectives will come */
    NAME = 64,
};

#define OPERATOR(op)                                                                               \
    {                                                                                              \
        op, #op                                                                                    \
    }

static const struct {
    MPI_Op handle;
    const char *name;
} operators[] = {OPERATOR(MPI_MAX),     OPERATOR(MPI_MIN),    OPERATOR(MPI_SUM),
                 OPERATOR(MPI_PROD),    OPERATOR(MPI_LAND),   OPERATOR(MPI_BAND),
                 OPERATOR(MPI_LOR),     OPERATOR(MPI_BOR),    OPERATOR(MPI_LXOR),
                 OPERATOR(MPI_BXOR),    OPERATOR(MPI_MINLOC), OPERATOR(MPI_MAXLOC),
                 OPERATOR(MPI_REPLACE), OPERATOR(MPI_NO_OP)};

enum {
    OPERATORS = sizeof(operators) / sizeof(*operators)
};

static uint16_t families[MOST_FUNCTIONS]; /* by the function's number */

static void cut_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), cut = strlen(suffix);
    if (length > cut && strcmp(name + length - cut, suffix) == 0)
        name[length - cut] = '\0';
}

void terms_learn(const strata_signature_t *function)
{
    static char names[MOST_FAMILIES][NAME] = {[FAMILY_END] = "Finalize"};
    char name[NAME] = "";
    strncat(name, strchr(function->name, '_') + 1, NAME - 1);
    cut_suffix(name, "_c");
    cut_suffix(name, "_with_info");
    uint16_t family = FAMILY_END;
    if (strcmp(name, "Comm_free") != 0 && strcmp(name, "Comm_disconnect") != 0)
        while (family < MOST_FAMILIES - 1 && names[family][0] != '\0' &&
               strcmp(names[family], name) != 0)
            family++;
    if (family != FAMILY_END)
        memcpy(names[family], name, NAME);
    families[match_number(function)] = family;
}

const char *terms_operator_name(uint8_t op)
{
    return op < OPERATORS ? operators[op].name : "an operator of the program's";
}

intent_t intent_plain(place_t place)
{
    uint16_t number = match_number(place.function);
    return (intent_t){.terms = {.where = strata_location_share(place.site->location),
                                .function = number,
                                .family = families[number],
                                .stated = 1U << ASPECT_FUNCTION}};
}

static void read_root(reading_t *reading, int root)
{
    const strata_comm_t *comm = reading->comm;
    bool valid = root >= 0 && root < comm->peers->size;
    reading->root = root == (comm->inter ? MPI_ROOT : comm->rank);
    reading->member = valid;
    if (!valid && !reading->root)
        return;
    reading->intent->terms.root = reading->root ? roster_own(comm) : roster_peer(comm, root);
    terms_state(&reading->intent->terms, ASPECT_ROOT);
}

static void read_operator(const reading_t *reading)
{
    terms_t *terms = &reading->intent->terms;
    MPI_Op op = reading->description->op;
    if (op == MPI_OP_NULL || !(reading->root || reading->member))
        return;
    while (terms->op < OPERATORS && operators[terms->op].handle != op)
        terms->op++;
    terms_state(terms, ASPECT_OPERATOR);
}

static bool is_named(const strata_signature_t *function, const char *name)
{
    return strcmp(strchr(function->name, '_') + 1, name) == 0;
}

const char *terms_detail_name(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_WINDOW_SYNC)
        return "assertions MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED";
    if (function->kind != STRATA_KIND_OTHER)
        return "counts";
    return is_named(function, "File_open")       ? "access mode"
           : is_named(function, "File_set_size") ? "size"
                                                 : "dimensions";
}

static uint64_t hash_array(uint64_t hash, strata_argument_t array, int64_t count, bool logical)
{
    const int *items = STRATA_ARGUMENT_AS(const int *, array);
    for (int64_t i = 0; items != NULL && i < count; i++)
        hash = match_mix(hash, (uint64_t)(logical ? items[i] != 0 : items[i]));
    return hash;
}

static void read_other(reading_t *reading, const strata_argument_t *arguments)
{
    const strata_signature_t *function = reading->place.function;
    const strata_comm_t *comm = reading->comm;
    terms_t *terms = &reading->intent->terms;
    reading->intent->synchronizes =
        function->places[STRATA_ROLE_COMM] != 0 && strpbrk(function->parameters, "CWF") != NULL;
    if (is_named(function, "Intercomm_create") && !comm->inter)
        read_root(reading, (int)arguments[1]);
    if (is_named(function, "Cart_create"))
        terms->detail = (uint32_t)hash_array(hash_array(0, arguments[2], arguments[1], false),
                                             arguments[3], arguments[1], true);
    else if (is_named(function, "Cart_sub") && comm->topology == MPI_CART)
        terms->detail = (uint32_t)hash_array(0, arguments[1], comm->source_count / 2, true);
    else if (is_named(function, "File_open"))
        terms->detail = (uint32_t)arguments[2];
    else if (is_named(function, "File_set_size"))
        terms->detail = (uint32_t)match_mix(0, (uint64_t)arguments[1]);
    else
        return;
    terms_state(terms, ASPECT_DETAIL);
}

/* Of a fence. The others are each rank's own affair. */
static void read_assertions(terms_t *terms, strata_argument_t assertions)
{
    terms->detail = (uint32_t)assertions & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
    terms_state(terms, ASPECT_DETAIL);
}

intent_t intent_of(strata_call_t *call, place_t place, const strata_comm_t *comm)
{
    const strata_signature_t *function = call->function;
    const uint8_t *places = function->places;
    const strata_description_t *description = check.operations->describe(call);
    intent_t intent = intent_plain(place);
    reading_t reading = {place,
                         comm,
                         description,
                         {&description->send, places[STRATA_ROLE_SEND_COUNTS] != 0,
                          places[STRATA_ROLE_SEND_TYPES] != 0},
                         {&description->receive, places[STRATA_ROLE_RECEIVE_COUNTS] != 0,
                          places[STRATA_ROLE_RECEIVE_TYPES] != 0},
                         .member = true,
                         .intent = &intent};
    if (places[STRATA_ROLE_ROOT] != 0)
        read_root(&reading, description->root);
    if (places[STRATA_ROLE_OP] != 0)
        read_operator(&reading);
    if (function->kind >= STRATA_KIND_BCAST && function->kind <= STRATA_KIND_EXSCAN)
        terms_read_data(&reading);
    else if (function->kind == STRATA_KIND_OTHER)
        read_other(&reading, call->arguments);
    else if (places[STRATA_ROLE_ASSERT] != 0)
        read_assertions(&intent.terms, call->arguments[places[STRATA_ROLE_ASSERT] - 1]);
    intent.synchronizes = function->mode != STRATA_MODE_PERSISTENT &&
                          (intent.synchronizes || function->kind == STRATA_KIND_BARRIER);
    return intent;
}
