/* The module `pbdriver`: sends a pattern with every message through a pb_* module, and checks it.
 */
#include <pb_mod.h>
#include <stdlib.h>
#include <strata/offers.h>
#include <strata/operations.h>

static const uint32_t pattern = 0x42434445;

typedef struct pbdriver_config {
    uint64_t size;
    bool set, check;
} pbdriver_config_t;

static const strata_option_t options[] = {
    {.name = "size",
     .type = STRATA_OPT_COUNT,
     .fallback = "4",
     .help = "Bytes to add to each message.",
     .offset = offsetof(pbdriver_config_t, size)},
    {.name = "set",
     .type = STRATA_OPT_FLAG,
     .fallback = "on",
     .help = "Fill them with the pattern.",
     .offset = offsetof(pbdriver_config_t, set)},
    {.name = "check",
     .type = STRATA_OPT_FLAG,
     .fallback = "on",
     .help = "Print a line for each message that arrives without it.",
     .offset = offsetof(pbdriver_config_t, check)},
    {0},
};

static strata_instance_t *instance;
static const pbdriver_config_t *config;
static char *expected;

static void check(const char *data)
{
    for (size_t at = 0; at < config->size; at += sizeof(pattern)) {
        uint32_t word = 0;
        size_t bytes = config->size - at < sizeof(word) ? config->size - at : sizeof(word);
        if (memcmp(data + at, expected + at, bytes) == 0)
            continue;
        memcpy(&word, data + at, bytes);
        printf("Received wrong pattern %08x\n", word);
        return;
    }
}

/* The module below opens after this one, so its services are found only now. */
static int on_init(strata_call_t *call, const strata_link_t *next)
{
    const strata_offers_t *pb = strata_offers_find(instance, PNMPI_MODULE_PB);
    if (pb == NULL)
        return MPI_ERR_INTERN;
    int size = (int)config->size;
    int error = ((PNMPIMOD_Piggyback_Size_t)strata_offers_service(pb, "piggyback-size"))(size);
    if (error == MPI_SUCCESS && config->set)
        error = ((PNMPIMOD_Piggyback_t)strata_offers_service(pb, "piggyback"))(size, expected);
    if (error == MPI_SUCCESS && config->check)
        error = ((PNMPIMOD_Piggyback_Listen_t)strata_offers_service(pb, "piggyback-listen"))(check);
    return error == MPI_SUCCESS ? strata_call_proceed(call, next) : error;
}

static void pbdriver_start(void)
{
    printf("Piggyback driver enabled with size %i (set %i, check %i)\n", (int)config->size,
           config->set, config->check);
    fflush(stdout);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    return function->kind == STRATA_KIND_INIT ? on_init : NULL;
}

static bool has_carrier_below(const strata_instance_t *self)
{
    const strata_layer_info_t *layer = strata_layer_of(self);
    while ((layer = strata_layer_info(layer->position + 1)) != NULL)
        if (layer->module != NULL && strncmp(layer->module, "pb_", 3) == 0)
            return true;
    return false;
}

static strata_status_t pbdriver_open(strata_instance_t *self, const void *settings)
{
    static const strata_offers_t offers = {.name = "pbdriver"};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    instance = self;
    config = settings;
    if (!has_carrier_below(self)) {
        strata_status_t status = strata_fail(self, NULL, "no module below it carries its data");
        strata_hint(self, "add 'module pb_datatype1' after it");
        return status;
    }
    if (config->size > 1 << 20)
        return strata_fail(self, "size", "the limit is 1048576 bytes");
    expected = malloc(config->size + sizeof(pattern));
    if (expected == NULL)
        return STRATA_ERR_NO_MEMORY;
    for (size_t at = 0; at < config->size; at += sizeof(pattern))
        memcpy(expected + at, &pattern, sizeof(pattern));

    const strata_operations_t *operations = NULL;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = operations->observe(self, &observer, NULL);
    return status == STRATA_OK ? strata_offers_publish(self, &offers) : status;
}

STRATA_MODULE(pbdriver, .summary = "Test PnMPI's piggyback services with a pattern.",
              .options = options, .config_size = sizeof(pbdriver_config_t), .needs = "operations",
              .order = 70, .open = pbdriver_open, .start = pbdriver_start);
