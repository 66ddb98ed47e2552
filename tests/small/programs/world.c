/* Usage: world [threads|null]. Checks that MPI_COMM_WORLD behaves like a real one, as it also does
 * with no tool, and prints its shape. */
#include "tests/switch/programs/check.h"

#include <mpi.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, errors, copies, deletions;
static MPI_Comm blamed, deleted_from;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    blamed = *comm;
    errors++;
}

static int copy_attribute(MPI_Comm comm, int key, void *state, void *in, void *out, int *flag)
{
    (void)key;
    CHECK(comm == WORLD && state == &copies);
    *(void **)out = in;
    *flag = 1;
    copies++;
    return MPI_SUCCESS;
}

static int delete_attribute(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    deleted_from = comm;
    deletions++;
    return MPI_SUCCESS;
}

static int leave_self(MPI_Comm comm, int key, void *value, void *state)
{
    int one = 1, sum = 0;
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(sum == size && deletions == 0);
    return MPI_SUCCESS;
}

static void check_identity(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm copy;
    MPI_Group group;
    int result;
    MPI_Comm_get_name(WORLD, name, &result);
    CHECK(strcmp(name, "MPI_COMM_WORLD") == 0);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(WORLD)) == WORLD);
    MPI_Comm_compare(WORLD, WORLD, &result);
    CHECK(result == MPI_IDENT);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_compare(copy, WORLD, &result);
    CHECK(result == MPI_CONGRUENT);
    MPI_Comm_group(WORLD, &group);
    MPI_Group_size(group, &result);
    CHECK(result == size);
    MPI_Group_free(&group);

    int keys[] = {MPI_TAG_UB, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL, MPI_APPNUM}, *value;
    for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++) {
        MPI_Comm_get_attr(WORLD, keys[i], &value, &result);
        CHECK(result);
    }
    MPI_Comm_get_attr(copy, MPI_TAG_UB, &value, &result);
    CHECK(result && *value >= 32767);
    MPI_Comm_free(&copy);
}

static void check_errors(void)
{
    MPI_Errhandler handler, got;
    MPI_Comm copy, world = WORLD;
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(NULL, 0, MPI_INT, size, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Comm_free(&world) != MPI_SUCCESS && world == WORLD);

    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Send(NULL, 0, MPI_INT, size, 0, WORLD);
    CHECK(errors == 1 && blamed == WORLD);
    MPI_Comm_idup(WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, size, 0, copy);
    CHECK(errors == 2 && blamed == copy);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_get_errhandler(i == 0 ? WORLD : copy, &got);
        CHECK(got == handler);
        MPI_Errhandler_free(&got);
    }
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&copy);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void check_attributes(void)
{
    MPI_Comm copy;
    int key, flag, *value;
    MPI_Comm_create_keyval(copy_attribute, delete_attribute, &key, &copies);
    MPI_Comm_set_attr(WORLD, key, &rank);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_get_attr(copy, key, &value, &flag);
    CHECK(copies == 1 && flag && value == &rank);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(WORLD, key);
    MPI_Comm_get_attr(WORLD, key, &value, &flag);
    CHECK(deletions == 2 && deleted_from == WORLD && !flag);

    deletions = 0;
    deleted_from = MPI_COMM_NULL;
    MPI_Comm_set_attr(WORLD, key, &rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_self, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int provided, sum;
    if (strcmp(how, "threads") == 0)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else if (strcmp(how, "null") == 0)
        MPI_Init(NULL, NULL);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(sum == size * (size - 1) / 2);
    check_identity();
    check_errors();
    check_attributes();
    MPI_Finalize();
    CHECK(deletions == 0 || deleted_from == WORLD);
    printf("world: %d of %d, %d deleted at the end\n", rank, size, deletions);
    return 0;
}
