/* One thread opens a library whose constructor calls MPI, while another reaches a new call site.
 * With EXTENSION this is that library. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#ifdef EXTENSION
extern sem_t opening;

__attribute__((constructor)) static void call_mpi(void)
{
    int size;
    sem_post(&opening);
    usleep(200000); /* for the other thread to come to wait for the loader */
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}
#else
sem_t opening;

static void *open_extension(void *path)
{
    return dlopen(path, RTLD_NOW);
}

int main(int argc, char **argv)
{
    pthread_t opener;
    int number;
    sem_init(&opening, 0, 0);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &number);
    pthread_create(&opener, NULL, open_extension, argv[1]);
    sem_wait(&opening);
    MPI_Comm_rank(MPI_COMM_WORLD, &number);
    pthread_join(opener, NULL);
    return MPI_Finalize();
}
#endif
