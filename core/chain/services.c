/* The services that modules publish for one another. */
#include "core/chain/modules.h"

#include <stdlib.h>
#include <string.h>

typedef struct service {
    const struct service *next;
    const layer_t *publisher;
    const void *service;
    const char *signature;
    char name[]; /* the signature follows */
} service_t;

static const service_t *services;

strata_status_t strata_service_publish(strata_instance_t *self, const char *name,
                                       const char *signature, const void *service)
{
    size_t name_size = strlen(name) + 1;
    size_t signature_size = strlen(signature) + 1;
    service_t *entry = malloc(sizeof(*entry) + name_size + signature_size);
    if (entry == NULL)
        return STRATA_ERR_NO_MEMORY;
    *entry = (service_t){services, self, service, entry->name + name_size};
    memcpy(entry->name, name, name_size);
    memcpy(entry->name + name_size, signature, signature_size);
    __atomic_store_n(&services, entry, __ATOMIC_RELEASE);
    return STRATA_OK;
}

/* For a program, which has no instance. <strata/annotate.h> looks it up by its name. */
STRATA_API const void *strata_service_find(const char *name, const char *signature)
{
    const service_t *entry = __atomic_load_n(&services, __ATOMIC_ACQUIRE);
    while (entry != NULL &&
           (strcmp(entry->name, name) != 0 || strcmp(entry->signature, signature) != 0))
        entry = entry->next;
    return entry != NULL ? entry->service : NULL;
}

strata_status_t strata_service_subscribe(strata_instance_t *self, const char *name,
                                         const char *signature, const void **service)
{
    const service_t *best = NULL;
    const service_t *namesake = NULL;
    for (const service_t *entry = __atomic_load_n(&services, __ATOMIC_ACQUIRE); entry != NULL;
         entry = entry->next) {
        if (strcmp(entry->name, name) != 0)
            continue;
        if (strcmp(entry->signature, signature) != 0)
            namesake = entry;
        else if (best == NULL ||
                 modules_distance(self, entry->publisher) < modules_distance(self, best->publisher))
            best = entry;
    }
    if (best != NULL) {
        *service = best->service;
        return STRATA_OK;
    }
    if (namesake != NULL) {
        strata_fail(self, NULL,
                    "needs the service '%s' with the signature '%s', but %s offers '%s'", name,
                    signature, namesake->publisher->module->name, namesake->signature);
        strata_hint(self, "rebuild both modules against the same headers");
        return STRATA_ERR_SIGNATURE;
    }
    strata_fail(self, NULL, "needs the service '%s', which no module offers", name);
    strata_hint(self, "name its provider in the module's `needs`, or on a `module` line above");
    return STRATA_ERR_NOT_FOUND;
}
