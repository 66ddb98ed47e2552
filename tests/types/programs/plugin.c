/* A library that is loaded late, and allocates and frees before it makes any MPI call. */
#include <stdlib.h>

float plugin_values[4];

void *plugin_replace(void *old, size_t size)
{
    free(old);
    return malloc(size);
}
