/* A Strata module that warns of large blocking sends. Build it anywhere with
 *     mpicc -shared -fPIC $(pkg-config --cflags strata) bigsend.c -o bigsend.so */
#include <strata/module.h>

static uint64_t limit;
static strata_instance_t *self;

static const strata_option_t options[] = {
    {.name = "limit", .type = STRATA_OPT_SIZE, .fallback = "1M", .help = "Warn above this size."},
    {0},
};

static strata_status_t bigsend_open(strata_instance_t *instance, const void *config)
{
    self = instance;
    limit = *(const uint64_t *)config;
    return STRATA_OK;
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    int size, result = PMPI_Send(data, count, type, to, tag, comm); /* the next layer */
    if (result == MPI_SUCCESS && PMPI_Type_size(type, &size) == MPI_SUCCESS &&
        (uint64_t)count * (uint64_t)size > limit)
        strata_warn(self, "a send with tag %d is above the limit", tag);
    return result;
}

STRATA_MODULE(bigsend, .summary = "Warn of large blocking sends.", .options = options,
              .config_size = sizeof(limit), .open = bigsend_open);
