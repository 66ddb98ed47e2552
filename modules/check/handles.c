/* Knows where each handle was made and freed, and tells null, freed and wild ones from the rest. A
 * handle that looks right may have been made by a PMPI_ call, so it passes. */
#include "local.h"

#include "modules/handle_table.h"

#include <ctype.h>
#include <pthread.h>

typedef struct life {
    _Atomic int references; /* libraries give out one handle many times */
    place_t made, freed;    /* no function if a tool did it */
} life_t;

typedef struct family {
    const char *noun, *null_name, *freer;
    strata_argument_t null;
    bool followed; /* all that makes one is seen, also from Fortran */
    handle_table_t lives;
} family_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool types_uncounted; /* a query has returned some, which the program must free */
static family_t families['z' - 'a' + 1];

static family_t *family_of(char letter)
{
    return &families[(letter | ('a' - 'A')) - 'a'];
}

#define FAMILY(letter, name, null_handle, free, is_followed)                                       \
    *family_of(letter) = (family_t)                                                                \
    {                                                                                              \
        .noun = (name), .null_name = #null_handle, .freer = (free),                                \
        .null = (intptr_t)(null_handle), .followed = (is_followed)                                 \
    }

void handles_open(void)
{
    FAMILY('c', "communicator", MPI_COMM_NULL, "MPI_Comm_free", true);
    FAMILY('t', "datatype", MPI_DATATYPE_NULL, "MPI_Type_free", true);
    FAMILY('g', "group", MPI_GROUP_NULL, "MPI_Group_free", true);
    FAMILY('o', "operator", MPI_OP_NULL, "MPI_Op_free", true);
    FAMILY('w', "window", MPI_WIN_NULL, "MPI_Win_free", true);
    FAMILY('f', "file", MPI_FILE_NULL, "MPI_File_close", true);
    FAMILY('h', "info object", MPI_INFO_NULL, NULL, true);
    FAMILY('e', "error handler", MPI_ERRHANDLER_NULL, NULL, false);
    FAMILY('r', "request", MPI_REQUEST_NULL, NULL, false);
#ifdef MPI_SESSION_NULL
    FAMILY('z', "session", MPI_SESSION_NULL, NULL, false);
#endif
}

static int on_types_returned(strata_call_t *call, const strata_link_t *next)
{
    types_uncounted = true;
    return strata_call_proceed(call, next);
}

strata_call_hook_t handles_hook_for(const strata_signature_t *function)
{
    return function_is_among(function, "Type_get_contents File_get_view") ? on_types_returned
                                                                          : NULL;
}

void handles_plan(const strata_signature_t *function, plan_t *plan)
{
    const char *letters = function->parameters;
    size_t count = strlen(letters);
    plan->frees = count == 1 && isupper(letters[0]) && letters[0] != 'R' &&
                  family_of(letters[0])->noun != NULL &&
                  (strstr(function->name, "_free") != NULL ||
                   function_is_among(function, "Comm_disconnect File_close"));
    if (plan->frees || plan->transfers || function->kind == STRATA_KIND_TYPE_FREE ||
        function_is_among(function, "Comm_get_parent Type_commit Type_get_* Type_match_size "
                                    "Type_create_f90_* File_get_view"))
        return;
    for (size_t i = 0; i < count; i++)
        if (isupper(letters[i]) && family_of(letters[i])->followed &&
            (i + 1 == count || letters[i] == 'C'))
            plan->made |= 1U << i;
}

static life_t *life_of(char letter, strata_argument_t value)
{
    return handle_table_get(&family_of(letter)->lives, (uint64_t)value);
}

static strata_argument_t handle_at(char letter, strata_argument_t address)
{
    if (letter == 'F')
        return (intptr_t)*STRATA_ARGUMENT_AS(const MPI_File *, address);
    /* All other handles have one representation. */
    MPI_Comm handle;
    memcpy(&handle, STRATA_ARGUMENT_AS(const void *, address), sizeof(MPI_Comm));
    return (intptr_t)handle;
}

bool handle_is_null(char letter, strata_argument_t value)
{
    return value == family_of(letter)->null;
}

bool handle_is_live(char letter, strata_argument_t value)
{
    const life_t *life = life_of(letter, value);
    return life != NULL && life->references > 0;
}

static bool is_wild_pointer(strata_argument_t value)
{
    return (uintptr_t)value % sizeof(void *) != 0 ||
           memory_state((uintptr_t)value) != MEMORY_READABLE;
}

#ifdef OPEN_MPI
extern char ompi_datatype_t_class[] __attribute__((weak));

/* An object begins with its class, or in a debugging build with a mark that all objects have. */
bool handle_is_wild(char letter, strata_argument_t value)
{
    if (is_wild_pointer(value))
        return true;
    if (letter == 'r' || letter == 'z' || (letter == 't' && ompi_datatype_t_class == NULL))
        return false;
    if (memory_probe((uintptr_t)value) != MEMORY_READABLE)
        return true;
    const void *class = *STRATA_ARGUMENT_AS(const void *const *, value);
    const void *usual = *STRATA_ARGUMENT_AS(const void *const *, family_of(letter)->null);
    return usual != NULL && class != usual && !(letter == 't' && class == ompi_datatype_t_class);
}
#else
/* Two bits say where the object is kept, and the next four what it is, as in the null handle. */
bool handle_is_wild(char letter, strata_argument_t value)
{
    if (letter == 'f')
        return is_wild_pointer(value);
    uint32_t handle = (uint32_t)value, null = (uint32_t)family_of(letter)->null;
    return handle >> 30 == 0 || (handle >> 26 & 15) != (null >> 26 & 15);
}
#endif

static bool is_known_good(char letter, strata_argument_t value)
{
    switch (letter) {
    case STRATA_PARAMETER_COMM:
        return value == (intptr_t)MPI_COMM_WORLD || value == (intptr_t)MPI_COMM_SELF ||
               check.comms->find(STRATA_ARGUMENT_AS(MPI_Comm, value)) != NULL;
    case STRATA_PARAMETER_TYPE:
        return check.datatypes->state(STRATA_ARGUMENT_AS(MPI_Datatype, value)) >=
               STRATA_TYPE_UNCOMMITTED;
    case STRATA_PARAMETER_OP:
        return operator_is_predefined(STRATA_ARGUMENT_AS(MPI_Op, value)) ||
               handle_is_live(letter, value);
    case STRATA_PARAMETER_GROUP:
        return value == (intptr_t)MPI_GROUP_EMPTY || handle_is_live(letter, value);
    case STRATA_PARAMETER_INFO:
        return value == (intptr_t)MPI_INFO_ENV || handle_is_live(letter, value);
    default:
        return handle_is_live(letter, value);
    }
}

static STRATA_COLD bool judge(const strata_call_t *call, char letter, strata_argument_t value,
                              const char *what)
{
    const family_t *family = family_of(letter);
    what = what != NULL ? what : family->noun;
    if (value == family->null)
        return refuse(call, "null-handle", "the %s is %s", what, family->null_name);

    /* A callback may be given a handle that the program has freed and the library still uses. */
    const life_t *life = life_of(letter, value);
    bool freed =
        letter == STRATA_PARAMETER_TYPE
            ? check.datatypes->state(STRATA_ARGUMENT_AS(MPI_Datatype, value)) == STRATA_TYPE_FREED
            : life != NULL && life->references <= 0;
    if (freed && !call_is_nested())
        fault_report(&(fault_t){.kind = "invalid-argument",
                                .severity = program_calls_pmpi() ? STRATA_WARNING : STRATA_ERROR,
                                .key = "freed-handle",
                                .place = place_of_call(call),
                                .other = life != NULL ? life->freed : (place_t){0}},
                     "%s: the %s has been freed%s", call->function->name, what,
                     program_calls_pmpi() ? ", unless a PMPI_ call has made it again" : "");
    if (freed)
        return false;
    if (handle_is_wild(letter, value))
        return refuse(call, "wild-handle", "the %s is %#jx, which is no %s handle", what,
                      (uintmax_t)value & (sizeof(MPI_Comm) == 4 ? UINT32_MAX : UINTMAX_MAX),
                      family->noun);
    return true;
}

bool handle_check(const strata_call_t *call, char letter, strata_argument_t value, const char *what)
{
    return strata_likely(is_known_good(letter, value)) || judge(call, letter, value, what);
}

static bool is_predefined(char letter, strata_argument_t value)
{
    const strata_type_t *type = letter == STRATA_PARAMETER_TYPE
                                    ? check.datatypes->find(STRATA_ARGUMENT_AS(MPI_Datatype, value))
                                    : NULL;
    return (type != NULL && type->predefined) ||
           (letter == STRATA_PARAMETER_OP &&
            operator_is_predefined(STRATA_ARGUMENT_AS(MPI_Op, value))) ||
           (letter == STRATA_PARAMETER_COMM &&
            (value == (intptr_t)MPI_COMM_WORLD || value == (intptr_t)MPI_COMM_SELF));
}

/* The provider sees MPI_Type_free first, so only the count tells whether it is a second one. */
static bool was_only_just_forgotten(strata_argument_t value)
{
    const life_t *life = life_of(STRATA_PARAMETER_TYPE, value);
    if (life != NULL && life->references > 0)
        return true;
    return check.datatypes->state(STRATA_ARGUMENT_AS(MPI_Datatype, value)) == STRATA_TYPE_FREED &&
           (life == NULL || types_uncounted);
}

bool handle_check_free(const strata_call_t *call, strata_argument_t *value)
{
    char letter = (char)tolower(call->function->parameters[0]);
    *value = handle_at(call->function->parameters[0], call->arguments[0]);
    if (letter == STRATA_PARAMETER_TYPE && was_only_just_forgotten(*value))
        return true;
    if (!handle_check(call, letter, *value, NULL))
        return false;
    return !is_predefined(letter, *value) ||
           refuse(call, "free-predefined", "a predefined %s cannot be freed",
                  family_of(letter)->noun);
}

static void note_made(char letter, strata_argument_t value, place_t place)
{
    if (handle_is_null(letter, value) || (letter == 'G' && value == (intptr_t)MPI_GROUP_EMPTY))
        return;
    pthread_mutex_lock(&lock);
    life_t *life = life_of(letter, value);
    if (life == NULL && (life = calloc(1, sizeof(*life))) != NULL &&
        !handle_table_put(&family_of(letter)->lives, (uint64_t)value, life)) {
        free(life);
        life = NULL;
    }
    if (life != NULL) {
        life->made = place;
        life->references++;
    }
    pthread_mutex_unlock(&lock);
}

void handles_note_made(const strata_call_t *call, const plan_t *plan, place_t place)
{
    const char *letters = call->function->parameters;
    for (size_t i = 0; letters[i] != '\0'; i++)
        if ((plan->made >> i & 1) && call->arguments[i] != 0)
            note_made(letters[i], handle_at(letters[i], call->arguments[i]), place);
}

/* Another thread may have been given the handle meanwhile, which a count does not mind. */
void handles_note_freed(char letter, strata_argument_t value, place_t place)
{
    pthread_mutex_lock(&lock);
    life_t *life = life_of(letter, value);
    if (life != NULL && life->references > 0) {
        life->freed = place;
        life->references--;
    }
    pthread_mutex_unlock(&lock);
}

void handles_report_leaks(const char *letters)
{
    pthread_mutex_lock(&lock);
    for (; *letters != '\0'; letters++) {
        const family_t *family = family_of(*letters);
        const handle_slots_t *slots = family->lives.slots;
        for (size_t i = 0; slots != NULL && i <= slots->mask; i++) {
            life_t *life = slots->items[i].value;
            if (life == NULL || life->references <= 0 || life->made.function == NULL)
                continue;
            fault_report(&(fault_t){.kind = "leak", .key = family->noun, .place = life->made},
                         "the %s from %s is never given to %s", family->noun,
                         life->made.function->name, family->freer);
            life->made.function = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
}
