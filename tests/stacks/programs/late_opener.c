/* Runs the `main` of a library that brings its OpenMP runtime with it, after Strata has started. */
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    int initialized;
    MPI_Initialized(&initialized);
    int (*run)(int, char **) = (int (*)(int, char **))dlsym(dlopen(argv[1], RTLD_NOW), "run");
    return run == NULL || run(argc - 1, argv + 1) != 0;
}
