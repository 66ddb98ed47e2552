/* Visits each loaded binary once, to list it, to hook it, and to see that the MPI's own calls stay
 * out of the chain. */
#include "core/chain/survey.h"

#include "core/chain/chain.h"
#include "core/chain/fortran.h"
#include "core/chain/library.h"
#include "core/chain/link.h"
#include "core/loader/hook.h"
#include "core/loader/owner.h"
#include "core/loader/pin.h"
#include "core/loader/rebind.h"
#include "core/run/objects.h"

#include <stdio.h>
#include <strata/chain.h>

/* ROMIO calls MPI_X, which would look like a call of the program's. */
static bool to_library(const slot_t *slot, uintptr_t *target, void *context)
{
    (void)context;
    int function = function_has_c_form(slot->name) ? strata_function_id(slot->name) : NO_FUNCTION;
    *target = function != NO_FUNCTION ? (uintptr_t)library_function(function) : 0;
    return *target != 0 && !slot->variable;
}

static void adopt(const image_t *image)
{
    const layer_t *layer = chain_owner_of(image);
    bool is_tool = layer != NULL && layer->source == LAYER_CONFIGURED;
    strata_owner_t owner = is_tool ? STRATA_OWNER_TOOL : owner_of(image);
    objects_add(image, owner);
    hook_apply(image, owner);
    if (chain_is_empty())
        return;
    if (owner == STRATA_OWNER_APPLICATION)
        fortran_adopt_caller(image);
    else if (owner_is_fortran_binding(image))
        fortran_adopt_binding(image);
    else if (owner == STRATA_OWNER_MPI && !owner_is_plain_binding(image))
        rebind_slots(image, to_library, NULL);
}

static bool survey_image(const image_t *image, void *context)
{
    (void)context;
    link_lock();
    if (objects_owner(image) == STRATA_OWNER_UNKNOWN)
        adopt(image);
    link_unlock();
    return true;
}

void survey_new_images(void)
{
    static unsigned long long surveyed;
    unsigned long long generation = image_generation();
    if (__atomic_load_n(&surveyed, __ATOMIC_ACQUIRE) == generation)
        return;
    pin_visit(survey_image, NULL);
    __atomic_store_n(&surveyed, generation, __ATOMIC_RELEASE);
}

static bool report_if_unseen(const ElfW(Sym) * symbol, const char *name, const void *image)
{
    if (!function_has_c_form(name) || strata_function_id(name) != NO_FUNCTION)
        return false;
    symbol = image_definition(library_image(), name);
    if (symbol == NULL || ELF_SYMBOL_TYPE(symbol) != STT_FUNC ||
        owner_of(image) != STRATA_OWNER_APPLICATION)
        return false;
    char message[256];
    snprintf(message, sizeof(message),
             "calls of %.100s go unseen, as Strata was built for an older MPI; rebuild it with "
             "the program's mpicc as MPICC",
             name);
    strata_finding_report(&(strata_finding_t){
        .size = sizeof(strata_finding_t), .kind = "incomplete", .message = message, .call = name});
    return false;
}

static bool report_unseen(const image_t *image, void *context)
{
    (void)context;
    image_imports_any(image, report_if_unseen, image);
    return true;
}

void survey_report_unseen(void)
{
    if (chain.count > 0)
        pin_visit(report_unseen, NULL);
}
