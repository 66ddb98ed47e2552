/* A module that prints what the service of `types` says of each send buffer. */
#include <stdio.h>
#include <strata/types.h>

static const strata_types_t *types;

int MPI_Send_init(const void *buffer, int count, MPI_Datatype type, int peer, int tag,
                  MPI_Comm comm, MPI_Request *request)
{
    static const char *const regions[] = {"", "stack", "global", "thread", "heap", "pool"};
    strata_object_t object;
    char text[200];
    if (!types->find(buffer, &object)) {
        printf("unknown\n");
    } else {
        const strata_layout_t *element = types->element_at(&object, buffer, NULL);
        types->describe(&object, text, sizeof(text));
        printf("%s %s+%zu of %zu, %s: %s in %s\n", regions[object.region],
               object.name != NULL ? object.name : "", (size_t)((uintptr_t)buffer - object.start),
               object.size, object.exact_type ? "exact" : "inexact",
               element != NULL ? element->name : "nothing", text);
    }
    return PMPI_Send_init(buffer, count, type, peer, tag, comm, request);
}

static strata_status_t asker_open(strata_instance_t *self, const void *config)
{
    (void)config;
    return strata_types_subscribe(self, &types);
}

STRATA_MODULE(asker, .needs = "types", .open = asker_open);
