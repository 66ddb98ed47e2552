/* A program with no MPI of its own, which privately opens each of its arguments in turn and calls
 * its `entry`, as an interpreter does with extensions. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *extension = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*entry)(void) = extension != NULL ? (int (*)(void))dlsym(extension, "entry") : NULL;
        if (entry == NULL) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        if (entry() != 0)
            return 1;
    }
    return 0;
}
