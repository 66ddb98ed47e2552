/* How a module offers PnMPI's modules a name, services and globals without calling PnMPI's
 * interface. They are registered only if some other layer uses that interface, so a chain that does
 * not use it loads none of it. */
#ifndef STRATA_OFFERS_H
#define STRATA_OFFERS_H

#include <pnmpi/service.h>
#include <stdio.h>
#include <strata/module.h>
#include <strata/stack.h>
#include <string.h>

STRATA_BEGIN_DECLS

/* It must live until exit. */
typedef struct strata_offers {
    const char *name; /* for PNMPI_Service_GetModuleByName */
    const PNMPI_Service_descriptor_t *services;
    size_t service_count;
    const PNMPI_Global_descriptor_t *globals;
    size_t global_count;
} strata_offers_t;

#define STRATA_OFFERS_SIGNATURE "strata_offers_t 1"

/* The function of a service's descriptor. */
#define STRATA_OFFER(function) ((PNMPI_Service_Fct_t)(strata_function_t)(function))

typedef struct strata_offers_key {
    char text[32];
} strata_offers_key_t;

static inline strata_offers_key_t strata_offers_key(const strata_layer_info_t *layer)
{
    strata_offers_key_t key;
    snprintf(key.text, sizeof(key.text), "offers %zu", layer->position);
    return key;
}

/* Call it in `open`. */
static inline strata_status_t strata_offers_publish(strata_instance_t *self,
                                                    const strata_offers_t *offers)
{
    strata_offers_key_t key = strata_offers_key(strata_layer_of(self));
    strata_status_t status =
        strata_service_publish(self, key.text, STRATA_OFFERS_SIGNATURE, offers);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, offers->name, STRATA_OFFERS_SIGNATURE, offers);
}

/* Those of the nearest module with this registered name, or NULL. */
static inline const strata_offers_t *strata_offers_find(strata_instance_t *self, const char *name)
{
    const void *offers = NULL;
    strata_service_subscribe(self, name, STRATA_OFFERS_SIGNATURE, &offers);
    return (const strata_offers_t *)offers;
}

/* Those of a layer that is a module, or NULL. */
static inline const strata_offers_t *strata_offers_of(const strata_layer_info_t *layer)
{
    strata_offers_key_t key = strata_offers_key(layer);
    return strata_offers_find(layer->instance, key.text);
}

/* NULL if there is no such service, or if `offers` is. */
static inline strata_function_t strata_offers_service(const strata_offers_t *offers,
                                                      const char *name)
{
    for (size_t i = 0; offers != NULL && i < offers->service_count; i++)
        if (strcmp(offers->services[i].name, name) == 0)
            return (strata_function_t)offers->services[i].fct;
    return NULL;
}

STRATA_END_DECLS

#endif
