/* Asks whether MPI functions exist, as libraries with optional MPI support do. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Initialized(int *flag) __attribute__((weak));
int MPI_Session_init(void) __attribute__((weak));
int MPIX_Barrier_init(void) __attribute__((weak));

int main(void)
{
    int flag = 0;
    int (*initialized)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, "MPI_Initialized");
    if (initialized != NULL)
        initialized(&flag);
    printf("%d %d %d %d\n", MPI_Initialized != NULL, MPI_Session_init != NULL,
           MPIX_Barrier_init != NULL, flag);
    return 0;
}
