/* Work that follows its argument, in two threads. From 100 on, a product overflows. With a second
 * argument it crashes at the end. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local volatile long sum;

static void *work(void *argument)
{
    long n = *(const long *)argument;
    for (long i = 0; i < n; i++)
        sum += i;
    if ((short)(n * 400) < 0) { /* overflows */
        for (long i = 0; i < n * n; i++)
            sum += 2;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    MPI_Init(&argc, &argv);
    long n = strtol(argv[1], NULL, 10);
    pthread_create(&thread, NULL, work, &n);
    work(&n);
    pthread_join(thread, NULL);
    printf("%ld\n", sum);
    raise(SIGABRT * (argc - 2)); /* with no branch, which would be a finding */
    MPI_Finalize();
    return 0;
}
