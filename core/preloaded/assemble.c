/* Turns the configuration, and the tools that came with the program, into loaded layers. */
#include "core/chain/assemble.h"

#include "core/chain/library.h"
#include "core/chain/message.h"
#include "core/loader/owner.h"
#include "core/loader/pin.h"
#include "core/loader/rebind.h"
#include "core/preloaded/copy.h"
#include "core/preloaded/imports.h"
#include "core/preloaded/load.h"
#include "core/preloaded/members.h"
#include "core/preloaded/prefix.h"

#include <stdlib.h>
#include <strata/hook.h>
#include <string.h>
#include <sys/stat.h>

static bool find_extension(const image_t *image, void *context)
{
    (void)context;
    chain.extension = image_address_of(image, "strata_extension_descriptor");
    return chain.extension == NULL;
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
    if (owner_is_strata(image) || owner_of(image) != STRATA_OWNER_APPLICATION ||
        !members_has_wrappers(image) || (*source == LAYER_LINKED && is_configured(image)))
        return true;

    config_layer_t *plan = message_need_memory(malloc(sizeof(*plan)));
    const char *name = image->position == 0 ? "(the program)" : image_file_name(image);
    *plan = (config_layer_t){.name = name,
                             .path = image->path,
                             .origin = {name, 0},
                             .entry = -1,
                             .pcontrol = true,
                             .bypass = true};
    layer_t *layer = chain_add(plan, *source);
    members_take_loaded(layer, image);
    imports_read_wrappers(layer);
    return true;
}

static void forgive(const config_error_t *error)
{
    message_warn("%s; going on without it", error->text);
}

void assemble_layers(void)
{
    config_error_t error;
    config_request_t request = config_request_from_environment(prefix_find(), library_family());
    request.forgive = config_is_lenient() ? forgive : NULL;
    if (!config_plan_build(&request, &chain.plan, &error))
        message_fatal(&error);

    image_visit(add_if_tool, &(layer_source_t){LAYER_AHEAD});
    chain.unconfigured = chain.count;
    for (size_t i = 0; i < chain.plan.layer_count; i++)
        chain_add(&chain.plan.layers[i], LAYER_CONFIGURED);
    image_visit(find_extension, NULL);
}

/* From now on dlsym and new binaries do not find a function that neither a layer nor the library
 * has. */
static void withdraw_missing_functions(void)
{
    image_t self;
    if (!image_of_address(&__ehdr_start, &self))
        return;
    for (int function = 0; function < C_FUNCTIONS; function++) {
        const ElfW(Sym) *symbol = chain_top(0, function) == NULL
                                      ? image_definition(&self, function_name(function))
                                      : NULL;
        if (symbol != NULL)
            rebind_definition(&self, symbol, 0);
    }
}

static void warn_if_overruled(void)
{
    config_request_t request = config_request_from_environment("", NULL);
    if (request.file != NULL || (request.with != NULL && strcmp(request.with, "default") != 0))
        message_warn("the program has a chain linked into it, and uses no other");
}

void assemble_code(bool active)
{
    if (owner_has_earlier_core())
        warn_if_overruled();
    /* Tools need the library's symbols, even if the program opened it privately. */
    pin_for_good(library_image(), active);
    for (size_t i = chain.count; i-- > chain.unconfigured;)
        load_layer(chain.layers[i]);
    for (size_t i = 0; i < chain.unconfigured; i++)
        imports_bind(chain.layers[i], false);
    if (chain.count > 0)
        image_visit(find_extension, NULL);
    withdraw_missing_functions();
}

strata_function_t assemble_dlsym(frame_t *frame)
{
    return imports_dlsym(frame, load_current());
}

/* The symbol itself is changed, so that the loader binds later binaries to the hook before their
 * constructors run. */
void assemble_hook(const char *symbol, unsigned owners, strata_function_t replacement,
                   strata_function_t *original)
{
    image_t definer;
    if (owners == STRATA_HOOK_EVERYWHERE && image_of_address((const void *)*original, &definer) &&
        image_address_of(&definer, symbol) == (void *)*original)
        rebind_definition(&definer, image_definition(&definer, symbol), (uintptr_t)replacement);
}

void assemble_clean_up(void)
{
    copy_remove_all();
}
