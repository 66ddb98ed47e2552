/* Calls the modules' open, start and close functions in order. */
#include "core/chain/modules.h"

#include "core/chain/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const layer_t **opened; /* in the order of opening */
static size_t opened_count;
static pid_t opener;
static config_error_t failure;

strata_status_t strata_fail(strata_instance_t *self, const char *option, const char *format, ...)
{
    char text[sizeof(failure.text)];
    config_origin_t origin =
        option != NULL ? config_layer_origin(self->plan, option) : self->plan->origin;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    config_fail(&failure, origin, "%s: %s", self->module->name, text);
    return STRATA_ERR_FAILED;
}

void strata_hint(strata_instance_t *self, const char *format, ...)
{
    (void)self;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.hint, sizeof(failure.hint), format, arguments);
    va_end(arguments);
}

size_t modules_distance(const layer_t *user, const layer_t *provider)
{
    bool below = provider->position > user->position;
    size_t steps =
        below ? provider->position - user->position : user->position - provider->position;
    bool same_stack = provider->plan->stack == user->plan->stack;
    bool same_run = same_stack;
    for (size_t i = 1; same_run && i < steps; i++)
        same_run = chain.layers[below ? user->position + i : user->position - i]->module != NULL;
    size_t rank = same_run ? !below : 3 - (size_t)same_stack;
    return rank * chain.count + steps;
}

static const layer_t *nearest_named(const layer_t *user, const char *name, size_t length)
{
    const layer_t *best = NULL;
    for (size_t i = 0; i < chain.count; i++) {
        const layer_t *layer = chain.layers[i];
        if (layer != user && layer->module != NULL && strlen(layer->module->name) == length &&
            strncmp(layer->module->name, name, length) == 0 &&
            (best == NULL || modules_distance(user, layer) < modules_distance(user, best)))
            best = layer;
    }
    return best;
}

static void open_with_providers(size_t position, bool *begun)
{
    layer_t *layer = chain.layers[position];
    if (layer->module == NULL || begun[position])
        return;
    begun[position] = true;
    for (const char *name = layer->module->needs; name != NULL && *name != '\0';) {
        size_t length = strcspn(name, " ");
        const layer_t *provider = nearest_named(layer, name, length);
        if (provider != NULL)
            open_with_providers(provider->position, begun);
        name += length + strspn(name + length, " ");
    }

    failure.text[0] = '\0';
    strata_status_t status = STRATA_OK;
    if (layer->module->open != NULL)
        status = layer->module->open(layer, layer->plan->config);
    if (status != STRATA_OK && failure.text[0] == '\0')
        strata_fail(layer, NULL, status == STRATA_ERR_NO_MEMORY ? "out of memory" : "cannot start");
    if (status != STRATA_OK)
        message_fatal(&failure);
    opened[opened_count++] = layer;
}

void modules_open(void)
{
    bool *begun = message_need_memory(calloc(chain.count + 1, sizeof(*begun)));
    opened = message_need_memory(calloc(chain.count + 1, sizeof(const layer_t *)));
    opener = getpid();
    for (size_t i = 0; i < chain.count; i++)
        open_with_providers(i, begun);
    free(begun);
    if (chain.extension != NULL && chain.extension->open != NULL &&
        chain.extension->open(NULL, NULL) != STRATA_OK)
        message_stop(NULL, "raise the limit on memory", "%s cannot start", chain.extension->name);
}

void modules_start(void)
{
    if (chain.extension != NULL && chain.extension->start != NULL)
        chain.extension->start();
    for (size_t i = 0; i < opened_count; i++)
        if (opened[i]->module->start != NULL)
            opened[i]->module->start();
}

void modules_close(void)
{
    if (opener != getpid())
        return;
    opener = 0;
    if (chain.extension != NULL && chain.extension->close != NULL)
        chain.extension->close();
    while (opened_count > 0) {
        const layer_t *layer = opened[--opened_count];
        if (layer->module->close != NULL)
            layer->module->close();
    }
}

bool modules_need_records(void)
{
    for (size_t i = 0; i < chain.count; i++) {
        const strata_module_t *module = chain.layers[i]->module;
        if (module != NULL &&
            (module->save != NULL || (module->flags & STRATA_MODULE_REPORTS) != 0))
            return true;
    }
    return false;
}
