/* The world's attributes. Those set from C are on the virtual world, so that a duplicate copies
 * them. The predefined ones are on the real world, as are those set from Fortran, whose bindings
 * go straight to the library. */
#include "virtual.h"

static __typeof__(PMPI_Comm_get_attr) *get_attribute;

static bool is_predefined(int key)
{
    return key == MPI_TAG_UB || key == MPI_HOST || key == MPI_IO || key == MPI_WTIME_IS_GLOBAL ||
           key == MPI_APPNUM || key == MPI_UNIVERSE_SIZE || key == MPI_LASTUSEDCODE;
}

void attributes_complete(MPI_Comm comm, int key, void *value, int *flag)
{
    /* Any communicator may descend from the world, from which Open MPI copies the predefined. */
    if (virtual_world != MPI_COMM_WORLD && flag != NULL && !*flag &&
        (comm == MPI_COMM_WORLD || is_predefined(key)))
        get_attribute(MPI_COMM_WORLD, key, value, flag);
}

MPI_Comm attributes_holder(MPI_Comm comm, int key)
{
    void *value;
    int found = 0;
    if (comm != MPI_COMM_WORLD || virtual_world == MPI_COMM_WORLD || key == MPI_KEYVAL_INVALID)
        return comm;
    get_attribute(virtual_world, key, &value, &found);
    return found ? virtual_world : MPI_COMM_WORLD;
}

/* Runs when the library deletes the real world's attributes in MPI_Finalize, after the callbacks of
 * MPI_COMM_SELF, which may still communicate. Freeing the virtual world deletes the program's. */
static int end_world(MPI_Comm comm, int key, void *value, void *state)
{
    MPI_Comm world = virtual_world;
    (void)comm, (void)key, (void)value, (void)state;
    int error = LIBRARY(Comm_free)(&world);
    virtual_world = MPI_COMM_WORLD;
    errors_end();
    windows_end();
    return error;
}

int attributes_start(void)
{
    int key;
    get_attribute = LIBRARY(Comm_get_attr);
    int error = LIBRARY(Comm_create_keyval)(MPI_COMM_NULL_COPY_FN, end_world, &key, NULL);
    if (error == MPI_SUCCESS)
        error = LIBRARY(Comm_set_attr)(MPI_COMM_WORLD, key, NULL);
    return error == MPI_SUCCESS ? LIBRARY(Comm_free_keyval)(&key) : error;
}
