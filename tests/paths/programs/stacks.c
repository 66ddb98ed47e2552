/* Reaches the same MPI calls through stacks that a careless cache would confuse. */
#include <alloca.h>
#include <mpi.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static APART void talk(void)
{
    int word = 0;
    MPI_Send(&word, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(&word, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    KEEP(&word);
}

static APART void twin(void)
{
    talk();
    KEEP(1);
}

static APART void other_twin(void)
{
    talk();
    KEEP(2);
}

/* Talks with the stack at `level`, and leaves what earlier calls wrote above that as it is. */
static APART void reach_down(const char *level)
{
    KEEP(alloca((size_t)((char *)__builtin_frame_address(0) - level)));
    talk();
    KEEP(3);
}

static APART void descend(const char *level)
{
    char room[512];
    KEEP(room);
    reach_down(level);
    KEEP(4);
}

/* One call site with two callees, and the same stack pointer in MPI for both. Every return address
 * of the longer path is still in its place while the shorter runs. */
static APART void stale_addresses(void)
{
    static void (*volatile const ways[])(const char *) = {descend, reach_down};
    const char *level = (char *)__builtin_frame_address(0) - 4096;
    for (volatile int i = 0; i < 12; i++)
        ways[i % 3 == 2](level);
}

static APART void varying(size_t size)
{
    KEEP(alloca(size));
    talk();
    KEEP(5);
}

static APART void aligned(size_t size)
{
    _Alignas(128) char line[128];
    KEEP(line);
    KEEP(alloca(size));
    varying(256 - size);
    KEEP(line);
}

static APART void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        talk();
    KEEP(6);
}

static int compare(const void *a, const void *b)
{
    talk();
    return *(const int *)a - *(const int *)b;
}

static void handle(int number)
{
    talk();
    KEEP(number);
}

static void *mix(void *argument)
{
    unsigned seed = (unsigned)(size_t)argument;
    for (int i = 0; i < 400; i++) {
        size_t size = 16 * (size_t)(rand_r(&seed) % 16);
        switch (rand_r(&seed) % 5) {
        case 0:
            twin();
            break;
        case 1:
            other_twin();
            break;
        case 2:
            varying(size);
            break;
        case 3:
            aligned(size);
            break;
        default:
            recurse(rand_r(&seed) % 6);
        }
    }
    stale_addresses();
    return NULL;
}

int main(int argc, char **argv)
{
    int provided, numbers[] = {2, 1};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    stale_addresses();
    mix((void *)1);
    lfind(numbers, numbers + 1, &(size_t){1}, sizeof(int), compare);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handle}, NULL);
    for (int i = 0; i < 3; i++) {
        raise(SIGUSR2);
        recurse(700);
        recurse(1500);
    }
    pthread_t threads[3];
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, mix, (void *)(i + 2));
        for (size_t i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
    }
    MPI_Finalize();
    return 0;
}
