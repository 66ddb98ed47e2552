/* What modules register and look up: names, services, globals, arguments and stacks. */
#include "pnmpi/runtime/entries.h"
#include "pnmpi/runtime/say.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_MAX_LENGTH = 255
};

PNMPI_status_t pnmpi_name_set(int handle, const char *name)
{
    entry_t *entry = entries_get(handle);
    if (entry == NULL)
        return PNMPI_NOMODULE;
    char *copy = strndup(name, NAME_MAX_LENGTH);
    if (copy == NULL)
        return PNMPI_NOMEM;
    if (strlen(name) > NAME_MAX_LENGTH)
        say_warning("The module name '%s' was cut to %d characters.\n", name, NAME_MAX_LENGTH);
    /* The old name stays: another thread may be reading it. */
    __atomic_store_n(&entry->name, copy, __ATOMIC_RELEASE);
    return PNMPI_SUCCESS; /* NOLINT(clang-analyzer-unix.Malloc) */
}

PNMPI_status_t pnmpi_name_find(const char *name, int *handle)
{
    const entry_t *entry;
    for (int i = 0; (entry = entries_at(i)) != NULL; i++) {
        const char *registered = __atomic_load_n(&entry->name, __ATOMIC_ACQUIRE);
        if (registered != NULL && strcmp(registered, name) == 0) {
            *handle = i;
            return PNMPI_SUCCESS;
        }
    }
    return PNMPI_NOMODULE;
}

PNMPI_status_t pnmpi_stack_find(const char *name, int *handle)
{
    int stack = strata_stack_find(name);
    if (stack <= 0)
        return PNMPI_NOSTACK;
    *handle = strata_stack_info((size_t)stack)->entry + 1;
    return PNMPI_SUCCESS;
}

static PNMPI_status_t add_offer(int handle, const offer_t *offer)
{
    entry_t *entry = entries_get(handle);
    if (entry == NULL)
        return PNMPI_NOMODULE;
    offer_t *copy = malloc(sizeof(*copy));
    if (copy == NULL)
        return PNMPI_NOMEM;
    *copy = *offer;
    copy->older = __atomic_load_n(&entry->offers, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&entry->offers, &copy->older, copy, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return PNMPI_SUCCESS; /* NOLINT(clang-analyzer-unix.Malloc) */
}

static PNMPI_status_t find_offer(int handle, bool is_global, const char *name,
                                 const char *signature, const offer_t **found)
{
    const entry_t *entry = entries_get(handle);
    if (entry == NULL)
        return PNMPI_NOMODULE;
    PNMPI_status_t status = is_global ? PNMPI_NOGLOBAL : PNMPI_NOSERVICE;
    for (const offer_t *offer = __atomic_load_n(&entry->offers, __ATOMIC_ACQUIRE); offer != NULL;
         offer = offer->older) {
        if (offer->is_global != is_global || strcmp(offer->name, name) != 0)
            continue;
        if (strcmp(offer->signature, signature) == 0) {
            *found = offer;
            return PNMPI_SUCCESS;
        }
        status = PNMPI_SIGNATURE;
    }
    return status;
}

/* Modules fill descriptors with strncpy, so a text may lack its NUL. The offer has room for one. */
PNMPI_status_t pnmpi_service_add(int handle, const PNMPI_Service_descriptor_t *service)
{
    offer_t offer = {.service = *service};
    memcpy(offer.name, service->name, sizeof(service->name));
    memcpy(offer.signature, service->sig, sizeof(service->sig));
    return add_offer(handle, &offer);
}

PNMPI_status_t pnmpi_global_add(int handle, const PNMPI_Global_descriptor_t *global)
{
    offer_t offer = {.is_global = true, .signature = {global->sig}, .global = *global};
    memcpy(offer.name, global->name, sizeof(global->name));
    return add_offer(handle, &offer);
}

PNMPI_status_t pnmpi_service_find(int handle, const char *name, const char *signature,
                                  PNMPI_Service_descriptor_t *service)
{
    const offer_t *offer;
    PNMPI_status_t status = find_offer(handle, false, name, signature, &offer);
    if (status == PNMPI_SUCCESS)
        *service = offer->service;
    return status;
}

PNMPI_status_t pnmpi_global_find(int handle, const char *name, char signature,
                                 PNMPI_Global_descriptor_t *global)
{
    const offer_t *offer;
    PNMPI_status_t status = find_offer(handle, true, name, (char[]){signature, '\0'}, &offer);
    if (status == PNMPI_SUCCESS)
        *global = offer->global;
    return status;
}

PNMPI_status_t pnmpi_argument_find(int handle, const char *name, const char **value)
{
    const entry_t *entry = entries_get(handle);
    if (entry == NULL)
        return PNMPI_NOMODULE;
    const strata_layer_info_t *layer = entry->layer;
    const strata_setting_t *arguments = layer != NULL ? layer->arguments : entry->line->arguments;
    size_t count = layer != NULL ? layer->argument_count : entry->line->argument_count;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(arguments[i].key, name) == 0) {
            *value = arguments[i].value;
            return PNMPI_SUCCESS;
        }
    }
    return PNMPI_NOARG;
}

PNMPI_status_t pnmpi_pcontrol_get(int handle, int *flag)
{
    const entry_t *entry = entries_get(handle);
    if (entry == NULL)
        return PNMPI_NOMODULE;
    *flag = entry->layer != NULL && entry->layer->pcontrol;
    return PNMPI_SUCCESS;
}

const char *pnmpi_status_text(PNMPI_status_t status)
{
    static const char *const texts[] = {
        [-PNMPI_SUCCESS] = "Success",
        [-PNMPI_FAILURE] = "Failure",
        [-PNMPI_NOMEM] = "Can't allocate memory",
        [-PNMPI_NOMODULE] = "Module not found",
        [-PNMPI_NOSERVICE] = "Service not found",
        [-PNMPI_NOGLOBAL] = "Global not found",
        [-PNMPI_SIGNATURE] = "Signatures don't match",
        [-PNMPI_NOARG] = "Argument not found",
        [-PNMPI_NOSTACK] = "Stack not found",
    };
    if (status <= PNMPI_SUCCESS && status >= PNMPI_NOSTACK)
        return texts[-status];
    return status == PNMPI_NOT_IMPLEMENTED ? "Service not implemented" : "Unknown";
}
