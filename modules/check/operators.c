/* Which predefined operator is defined for which datatypes. */
#include "local.h"

enum {
    C_INTEGER = 1,
    OTHER_INTEGER = 2, /* Fortran's */
    FLOATING = 4,
    COMPLEX = 8,
    LOGICAL = 16,
    BYTE = 32,
    PAIR = 64,
    INTEGER = C_INTEGER | OTHER_INTEGER,
    ANY = 255,
};

typedef struct known_operator {
    const char *name;
    MPI_Op handle;
    unsigned groups;
} known_operator_t;

static const known_operator_t operators[] = {
    {"MPI_SUM", MPI_SUM, INTEGER | FLOATING | COMPLEX},
    {"MPI_MAX", MPI_MAX, INTEGER | FLOATING},
    {"MPI_MIN", MPI_MIN, INTEGER | FLOATING},
    {"MPI_PROD", MPI_PROD, INTEGER | FLOATING | COMPLEX},
    {"MPI_LAND", MPI_LAND, C_INTEGER | LOGICAL},
    {"MPI_LOR", MPI_LOR, C_INTEGER | LOGICAL},
    {"MPI_LXOR", MPI_LXOR, C_INTEGER | LOGICAL},
    {"MPI_BAND", MPI_BAND, INTEGER | BYTE},
    {"MPI_BOR", MPI_BOR, INTEGER | BYTE},
    {"MPI_BXOR", MPI_BXOR, INTEGER | BYTE},
    {"MPI_MINLOC", MPI_MINLOC, PAIR},
    {"MPI_MAXLOC", MPI_MAXLOC, PAIR},
    {"MPI_REPLACE", MPI_REPLACE, ANY},
    {"MPI_NO_OP", MPI_NO_OP, ANY},
};

static const known_operator_t *find(MPI_Op op)
{
    for (size_t i = 0; i < sizeof(operators) / sizeof(*operators); i++)
        if (operators[i].handle == op)
            return &operators[i];
    return NULL;
}

bool operator_is_predefined(MPI_Op op)
{
    return find(op) != NULL;
}

int operator_number(MPI_Op op)
{
    const known_operator_t *known = find(op);
    return known != NULL ? (int)(known - operators) + 1 : 0;
}

static unsigned group_of(const strata_basic_t *basic)
{
    switch (basic->kind) {
    case STRATA_CLASS_SIGNED:
    case STRATA_CLASS_UNSIGNED:
        return basic->fortran ? OTHER_INTEGER : C_INTEGER;
    case STRATA_CLASS_FLOATING:
        return FLOATING;
    case STRATA_CLASS_COMPLEX:
        return COMPLEX;
    case STRATA_CLASS_LOGICAL:
        return LOGICAL;
    case STRATA_CLASS_PAIR:
        return PAIR;
    case STRATA_CLASS_CHARACTER:
        return 0;
    default:
        return basic->handle == MPI_BYTE ? BYTE : basic->handle == MPI_PACKED ? 0 : ANY;
    }
}

static bool fits(const strata_call_t *call, const known_operator_t *known,
                 const strata_basic_t *basic)
{
    if (strata_likely(known->groups == ANY || (known->groups & group_of(basic))))
        return true;
    /* Libraries treat these as small integers, of a sign that depends on the machine. */
    bool tolerated = (basic->kind == STRATA_CLASS_CHARACTER || basic->handle == MPI_BYTE) &&
                     (known->groups & C_INTEGER);
    (tolerated ? caution : refuse)(call, "operator", "%s is not defined for %s", known->name,
                                   basic->name);
    return tolerated;
}

bool operator_check(const strata_call_t *call, MPI_Op op, const strata_type_t *type)
{
    const known_operator_t *known = find(op);
    bool one_sided = HAS(call->function, WINDOW);
    if (known == NULL)
        return handle_check(call, STRATA_PARAMETER_OP, (intptr_t)op, NULL) &&
               (!one_sided || !handle_is_live(STRATA_PARAMETER_OP, (intptr_t)op) ||
                refuse(call, "operator", "one-sided calls take only predefined operators"));
    if ((op == MPI_REPLACE && !one_sided) ||
        (op == MPI_NO_OP && call->function->kind != STRATA_KIND_GET_ACCUMULATE))
        return refuse(call, "operator", "%s is only for one-sided %s", known->name,
                      op == MPI_REPLACE ? "accumulation" : "calls that fetch");
    if (type == NULL || type->size == 0)
        return true;
    if (!one_sided && !type->predefined)
        return refuse(call, "operator", "%s is not defined for a derived datatype", known->name);
    if (type->basic == NULL)
        return refuse(call, "operator", "all data of the datatype must have one predefined type");
    return fits(call, known, type->basic);
}
