/* Lists the neighbours of this process in a communicator's topology. */
#include "library.h"
#include "record.h"

#include <string.h>

/* `spare` more integers follow the two lists. */
static bool make_room(record_t *record, int sources, int destinations, size_t spare)
{
    size_t count = (size_t)sources + (size_t)destinations;
    record->neighbors = calloc(count + spare + 1, sizeof(int));
    if (record->neighbors == NULL)
        return false;
    record->public.source_count = sources;
    record->public.destination_count = destinations;
    record->public.sources = record->neighbors;
    record->public.destinations = record->neighbors + sources;
    return true;
}

static bool describe_symmetric(record_t *record)
{
    const strata_comm_t *comm = &record->public;
    int count = 0;
    if (comm->topology == MPI_CART) {
        library.Cartdim_get(comm->handle, &count);
        count *= 2;
    } else {
        library.Graph_neighbors_count(comm->handle, comm->rank, &count);
    }
    if (!make_room(record, count, count, 0))
        return false;
    int *neighbors = record->neighbors;
    for (int i = 0; comm->topology == MPI_CART && i < count; i += 2)
        library.Cart_shift(comm->handle, i / 2, 1, &neighbors[i], &neighbors[i + 1]);
    if (comm->topology == MPI_GRAPH && count > 0)
        library.Graph_neighbors(comm->handle, comm->rank, count, neighbors);
    memcpy(neighbors + count, neighbors, (size_t)count * sizeof(int));
    return true;
}

static bool describe_distributed(record_t *record)
{
    int sources = 0, destinations = 0, weighted = 0;
    library.Dist_graph_neighbors_count(record->public.handle, &sources, &destinations, &weighted);
    if (!make_room(record, sources, destinations, (size_t)sources + (size_t)destinations))
        return false;
    int *ranks = record->neighbors, *weights = ranks + sources + destinations;
    library.Dist_graph_neighbors(record->public.handle, sources, ranks,
                                 weighted ? weights : MPI_UNWEIGHTED, destinations, ranks + sources,
                                 weighted ? weights + sources : MPI_UNWEIGHTED);
    return true;
}

bool topology_describe(record_t *record)
{
    strata_comm_t *comm = &record->public;
    comm->topology = MPI_UNDEFINED;
    if (!comm->inter)
        library.Topo_test(comm->handle, &comm->topology);
    if (comm->topology == MPI_CART || comm->topology == MPI_GRAPH)
        return describe_symmetric(record);
    return comm->topology != MPI_DIST_GRAPH || describe_distributed(record);
}

bool topology_copy(record_t *record, const record_t *original)
{
    const strata_comm_t *from = &original->public;
    record->public.topology = from->topology;
    if (original->neighbors == NULL)
        return true;
    if (!make_room(record, from->source_count, from->destination_count, 0))
        return false;
    memcpy(record->neighbors, original->neighbors,
           ((size_t)from->source_count + (size_t)from->destination_count) * sizeof(int));
    return true;
}
