/* Usage: unseen PLUGIN. Blocks that end in ways which are hard to see. In each case glibc gives the
 * same chunk again, for a few bytes more. cases.h has the rules. */
#include "cases.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

void __libc_free(void *block);
void *__libc_malloc(size_t size);

static NOINLINE void *small(void)
{
    return malloc(28);
}

static NOINLINE void frees(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
    void *(*replace)(void *, size_t) = (void *(*)(void *, size_t))dlsym(plugin, "plugin_replace");
    void *block = replace(small(), 36);
    SEND(block, 36, MPI_BYTE);
    SEND(block, 37, MPI_BYTE);                        /* OVERRUN */
    SEND(dlsym(plugin, "plugin_values"), 4, MPI_INT); /* MISMATCH */
    dlclose(plugin);

    ((void (*)(void *))dlsym(RTLD_DEFAULT, "free"))(small());
    SEND(__libc_malloc(40), 40, MPI_BYTE);
    __libc_free(small());
    SEND(__libc_malloc(40), 40, MPI_BYTE);

    /* libc makes the block larger. */
    char *line = small(), text[] = "a line of more than twenty-eight letters\n";
    size_t room = 28;
    FILE *stream = fmemopen(text, sizeof(text), "r");
    if (getline(&line, &room, stream) > 0)
        SEND(line, (int)room, MPI_CHAR);
    SEND(strdup("four"), 6, MPI_CHAR); /* OVERRUN */
}

static NOINLINE void team(void)
{
    double shared[4] = {0};
#pragma omp parallel num_threads(4)
    for (int round = 1; round <= 300; round++) {
        MPI_Request request;
        int own[3] = {0}, count = round * round % 700 + 1;
        long *block = malloc((size_t)count * sizeof(long));
        SEND(block + count / 2, count - count / 2, MPI_LONG);
        SEND(shared, 4, MPI_DOUBLE);
        SEND(own, 3, MPI_INT);
        SEND(own, 3, MPI_FLOAT);          /* MISMATCH */
        SEND(block, count + 1, MPI_LONG); /* OVERRUN */
        free(block);
    }
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    frees(argv[1]);
    team();
    MPI_Finalize();
    return 0;
}
