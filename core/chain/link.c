/* Turns the configuration, and the tools that came with the program, into a linked chain. */
#include "core/chain/link.h"

#include "core/chain/ends.h"
#include "core/chain/imports.h"
#include "core/chain/library.h"
#include "core/chain/load.h"
#include "core/chain/members.h"
#include "core/chain/message.h"
#include "core/chain/modules.h"
#include "core/chain/routes.h"
#include "core/chain/survey.h"
#include "core/loader/owner.h"
#include "core/run/journal.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static link_state_t state;

void link_lock(void)
{
    pthread_mutex_lock(&lock);
}

void link_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* This library lies in PREFIX/lib. */
static void find_prefix(char prefix[PATH_MAX])
{
    image_t self;
    if (!image_of_address(&__ehdr_start, &self) || realpath(self.path, prefix) == NULL)
        prefix[0] = '\0';
    for (int level = 0; level < 2 && strrchr(prefix, '/') != NULL; level++)
        *strrchr(prefix, '/') = '\0';
}

static layer_t *add_layer(const config_layer_t *plan, layer_source_t source)
{
    layer_t *layer = message_need_memory(calloc(1, sizeof(*layer)));
    layer->plan = plan;
    layer->source = source;
    layer->position = chain.count;
    chain.layers =
        message_need_memory(realloc(chain.layers, (chain.count + 1) * sizeof(layer_t *)));
    chain.layers[chain.count++] = layer;
    return layer;
}

static bool is_configured(const image_t *image)
{
    struct stat loaded, named;
    if (stat(image->path, &loaded) != 0)
        return false;
    for (size_t i = 0; i < chain.plan.layer_count; i++)
        if (stat(chain.plan.layers[i].path, &named) == 0 && named.st_dev == loaded.st_dev &&
            named.st_ino == loaded.st_ino)
            return true;
    return false;
}

/* Our entry points hide the wrappers of a tool that the program links or preloads, and a tool ahead
 * of us would call past the chain. So each becomes a layer, above the configured ones. */
static bool add_if_tool(const image_t *image, void *context)
{
    layer_source_t *source = context;
    if (!image_is_initial(image) || image->segments == library_image()->segments)
        return false;
    if (owner_is_strata(image))
        *source = LAYER_LINKED;
    if (owner_of(image) != STRATA_OWNER_APPLICATION || !members_has_wrappers(image) ||
        (*source == LAYER_LINKED && is_configured(image)))
        return true;

    config_layer_t *plan = message_need_memory(malloc(sizeof(*plan)));
    const char *name = image->position == 0 ? "(the program)" : image_file_name(image);
    *plan = (config_layer_t){.name = name,
                             .path = image->path,
                             .origin = {name, 0},
                             .entry = -1,
                             .pcontrol = true,
                             .bypass = true};
    layer_t *layer = add_layer(plan, *source);
    members_take_loaded(layer, image);
    imports_read_wrappers(layer);
    return true;
}

static void build(void)
{
    char prefix[PATH_MAX];
    config_error_t error;
    find_prefix(prefix);
    config_request_t request = config_request_from_environment(prefix, library_family());
    if (!config_plan_build(&request, &chain.plan, &error))
        message_fatal(&error);

    image_visit(add_if_tool, &(layer_source_t){LAYER_AHEAD});
    chain.unconfigured = chain.count;
    for (size_t i = 0; i < chain.plan.layer_count; i++)
        add_layer(&chain.plan.layers[i], LAYER_CONFIGURED);
    bool active = chain.count > 0 || journal_is_requested();
    image_keep(library_image(), active);
    ends_prepare(active);

    for (size_t i = chain.count; i-- > chain.unconfigured;)
        load_layer(chain.layers[i]);
    for (size_t i = 0; i < chain.unconfigured; i++)
        imports_bind(chain.layers[i], false);
    routes_prepare();
    if (active)
        survey_new_images();
    modules_open();
    routes_publish(ROUTES_DIRECT);
}

bool link_is_done(void)
{
    return __atomic_load_n(&state, __ATOMIC_ACQUIRE) == LINK_DONE;
}

link_state_t link_chain(void)
{
    if (link_is_done())
        return LINK_DONE;
    link_lock();
    if (state == LINK_NO_LIBRARY && library_find()) {
        __atomic_store_n(&state, LINK_UNDER_WAY, __ATOMIC_RELAXED);
        build();
        __atomic_store_n(&state, LINK_DONE, __ATOMIC_RELEASE);
    }
    link_state_t reached = state;
    link_unlock();
    return reached;
}
