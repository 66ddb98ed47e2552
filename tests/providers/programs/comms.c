/* Usage: comms world|translated|session|spawn|behind-a-switch. Makes communicators in every way,
 * and has their members compare what the provider `comm` says of each. `world` needs an even number
 * of ranks. */
#include "bridge.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST = 512,
    MOST_RANKS = 8
};

static bridge_t *bridge;
static bool spans_worlds;
static uint64_t identities[MOST];
static atomic_int identity_count;
static int64_t own_rank, own_world; /* in the library's own world, and which one that is */

static const comm_life_t *life_of(const strata_comm_t *comm)
{
    return strata_comm_storage(comm, bridge->comm_key);
}

static const strata_comm_t *compare(MPI_Comm handle)
{
    const strata_comm_t *comm = bridge->comms->find(handle);
    int rank, size, inter;
    MPI_Comm_rank(handle, &rank);
    MPI_Comm_size(handle, &size);
    MPI_Comm_test_inter(handle, &inter);
    CHECK(comm != NULL && comm->rank == rank && comm->size == size && comm->inter == inter);
    CHECK(strata_members_world_rank(comm->local, rank) == own_rank);

    int64_t own[] = {(int64_t)comm->identity, own_rank, own_world}, all[MOST_RANKS][3];
    MPI_Allgather(own, 3, MPI_INT64_T, all, 3, MPI_INT64_T, handle);
    for (int peer = 0; peer < comm->peers->size; peer++) {
        CHECK(all[peer][0] == own[0]);
        CHECK(strata_comm_world_rank(comm, peer) ==
              (all[peer][2] == own_world ? all[peer][1] : MPI_UNDEFINED));
    }
    identities[identity_count++] = comm->identity;
    return comm;
}

static void compare_and_free(MPI_Comm *handle, const char *made_by)
{
    if (*handle == MPI_COMM_NULL)
        return;
    const strata_comm_t *comm = compare(*handle);
    CHECK(strcmp(life_of(comm)->made_by, made_by) == 0 && comm->unique != spans_worlds);
    bridge->comms->hold(comm);
    MPI_Comm_free(handle);
    CHECK(life_of(comm)->freed);
    bridge->comms->release(comm);
}

static void derive(MPI_Comm parent)
{
    MPI_Comm comm, second;
    MPI_Request request;
    int rank;
    MPI_Comm_rank(parent, &rank);
    MPI_Comm_split(parent, rank == 0 ? MPI_UNDEFINED : 0, -rank, &comm);
    compare_and_free(&comm, "MPI_Comm_split");
    MPI_Comm_split(parent, rank % 2, rank, &comm);
    compare_and_free(&comm, "MPI_Comm_split");
    MPI_Comm_dup(parent, &second);
    MPI_Comm_idup(parent, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    compare_and_free(&comm, "MPI_Comm_idup");
    compare_and_free(&second, "MPI_Comm_dup");
}

static void from_groups(MPI_Comm world, int rank)
{
    MPI_Group all, ends;
    MPI_Comm comm;
    MPI_Comm_group(world, &all);
    MPI_Group_incl(all, 2, (int[]){1, 0}, &ends);
    /* The other ranks take no part, so this must not disturb what the world makes next. */
    for (int i = 0; i < 2 && rank < 2; i++) {
        MPI_Comm_create_group(world, ends, 7, &comm);
        compare_and_free(&comm, "MPI_Comm_create_group");
    }
    MPI_Comm_create(world, ends, &comm);
    compare_and_free(&comm, "MPI_Comm_create");
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    compare_and_free(&comm, "MPI_Comm_split_type");
    MPI_Group_free(&ends);
    MPI_Group_free(&all);
}

static void use_both_groups(MPI_Comm inter, bool high)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, high, &merged);
    derive(merged);
    compare_and_free(&merged, "MPI_Intercomm_merge");
    MPI_Comm_dup(inter, &merged);
    compare_and_free(&merged, "MPI_Comm_dup");
}

static void between_groups(MPI_Comm world, int rank)
{
    MPI_Comm half, inter;
    MPI_Comm_split(world, rank == 0, rank, &half);
    for (int i = 0; i < 2; i++) {
        MPI_Intercomm_create(half, 0, world, rank == 0, 5, &inter);
        use_both_groups(inter, rank == 0);
        compare_and_free(&inter, "MPI_Intercomm_create");
    }
    MPI_Comm_free(&half);
}

static void with_topologies(MPI_Comm world, int rank, int size)
{
    MPI_Comm grid, comm;
    MPI_Cart_create(world, 2, (int[]){2, size / 2}, (int[]){0, 1}, 0, &grid);
    MPI_Comm_dup(grid, &comm);
    const strata_comm_t *known = bridge->comms->find(comm);
    CHECK(known->topology == MPI_CART && known->source_count == 4);
    CHECK(known->sources[0] == (rank < size / 2 ? MPI_PROC_NULL : rank - size / 2));
    CHECK(known->destinations[1] == (rank < size / 2 ? rank + size / 2 : MPI_PROC_NULL));
    compare_and_free(&comm, "MPI_Comm_dup");
    MPI_Cart_sub(grid, (int[]){1, 0}, &comm);
    compare_and_free(&comm, "MPI_Cart_sub");
    compare_and_free(&grid, "MPI_Cart_create");

    MPI_Graph_create(world, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    known = bridge->comms->find(comm);
    CHECK(rank < 2 ? known->source_count == 1 && known->destinations[0] == 1 - rank : !known);
    compare_and_free(&comm, "MPI_Graph_create");

    int from = (rank + size - 1) % size, to = (rank + 1) % size;
    MPI_Dist_graph_create_adjacent(world, 1, &from, (int[]){3}, 1, &to, (int[]){3}, MPI_INFO_NULL,
                                   0, &comm);
    known = bridge->comms->find(comm);
    CHECK(known->sources[0] == from && known->destination_count == 1 &&
          known->destinations[0] == to);
    compare_and_free(&comm, "MPI_Dist_graph_create_adjacent");
}

static void *derive_often(void *parent)
{
    for (int i = 0; i < 3; i++) {
        MPI_Comm comm;
        MPI_Comm_split(*(MPI_Comm *)parent, 0, 0, &comm);
        compare_and_free(&comm, "MPI_Comm_split");
    }
    return NULL;
}

static void in_threads(MPI_Comm world)
{
    MPI_Comm parents[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        MPI_Comm_dup(world, &parents[i]);
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, derive_often, &parents[i]);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&parents[i]);
    }
}

static void past_the_chain(void)
{
    MPI_Comm comm, stale;
    CHECK(!bridge->comms->find(MPI_COMM_NULL) && !bridge->comms->find((MPI_Comm)0x12345678));
    PMPI_Comm_dup(MPI_COMM_SELF, &comm);
    CHECK(bridge->comms->find(comm) == NULL);
    MPI_Barrier(comm);
    const strata_comm_t *known = compare(comm);
    CHECK(!known->unique && life_of(known)->made_by == NULL);
    stale = comm;
    PMPI_Comm_free(&comm);
    CHECK(bridge->comms->find(stale) == NULL);
}

static void a_window_holds_its_communicator(MPI_Comm world)
{
    MPI_Comm comm;
    MPI_Win window;
    void *base;
    MPI_Comm_dup(world, &comm);
    uint64_t identity = bridge->comms->find(comm)->identity;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, comm, &base, &window);
    MPI_Comm_free(&comm);
    CHECK(bridge->comms->of_window(window)->identity == identity);
    MPI_Win_free(&window);
}

static void in_world(void)
{
    int rank, size, alive = bridge->comms_alive;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    compare(MPI_COMM_WORLD);
    compare(MPI_COMM_SELF);
    from_groups(MPI_COMM_WORLD, rank);
    derive(MPI_COMM_WORLD);
    between_groups(MPI_COMM_WORLD, rank);
    with_topologies(MPI_COMM_WORLD, rank, size);
    in_threads(MPI_COMM_WORLD);
    past_the_chain();
    a_window_holds_its_communicator(MPI_COMM_WORLD);
    CHECK(bridge->comms_alive == alive);
}

/* The provider stands in a stack for communicators of one rank, so it misses the constructors. */
static void behind_a_switch(void)
{
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Comm_split(MPI_COMM_WORLD, (int)own_rank, 0, &comm);
    CHECK(!compare(comm)->unique);
    MPI_Comm_free(&comm);
    for (int count = 1; count < 4; count++) {
        MPI_Type_vector(count, 1, 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        CHECK(bridge->types->find(type)->size == 4L * count);
        MPI_Type_free(&type);
    }
}

static void across_worlds(char *program)
{
    MPI_Comm inter;
    MPI_Comm_get_parent(&inter);
    spans_worlds = true;
    own_world = inter != MPI_COMM_NULL;
    if (own_world == 0)
        MPI_Comm_spawn(program, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &inter, MPI_ERRCODES_IGNORE);
    CHECK(compare(inter)->foreign);
    use_both_groups(inter, own_world == 1);
    MPI_Comm_disconnect(&inter);
}

static void in_session(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    own_rank = rank;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        derive(comm);
        compare_and_free(&comm, "MPI_Comm_create_from_group");
    }
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#endif
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int provided, rank;
    bool session = strcmp(argv[1], "session") == 0;
    if (!session) {
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        own_rank = rank;
    }
    bridge = bridge_find();
    if (session)
        in_session();
    else if (strcmp(argv[1], "spawn") == 0)
        across_worlds(argv[0]);
    else if (strcmp(argv[1], "world") == 0)
        in_world();
    else if (strcmp(argv[1], "translated") == 0)
        derive(MPI_COMM_WORLD);
    else
        behind_a_switch();

    for (int i = 0; i < identity_count; i++)
        for (int j = 0; j < i; j++)
            CHECK(identities[i] != identities[j]);
    printf("all true of %s\n", identity_count > 0 ? "some" : "none");
    return session ? 0 : MPI_Finalize();
}
