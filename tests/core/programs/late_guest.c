/* An extension for programs/opener.c, opened after MPI_Init, that tests how good a guest Strata is.
 * It takes SIGTERM only if nobody has, asks for a function that its MPI lacks, and calls
 * MPI_Pcontrol at the very top of a coroutine's stack. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK = 1 << 18,
    GUARD = 1 << 16
};

static volatile sig_atomic_t handled;
static int finished;

static void note(int number)
{
    handled = number == SIGTERM;
}

__attribute__((constructor)) static void take_signal(void)
{
    struct sigaction present;
    if (sigaction(SIGTERM, NULL, &present) == 0 && present.sa_handler == SIG_DFL)
        signal(SIGTERM, note);
}

static void coroutine(void)
{
    finished = MPI_Pcontrol(1) == MPI_SUCCESS;
}

static void run_coroutine(void)
{
    ucontext_t here, there;
    char *stack =
        mmap(NULL, STACK + GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + STACK, GUARD, PROT_NONE);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    swapcontext(&here, &there);
}

int entry(void)
{
    const char *const names[] = {"MPIX_Barrier_init", "MPIX_Grequest_start"};
    int found = 0;
    for (int i = 0; i < 2; i++) {
        char shifted[32];
        snprintf(shifted, sizeof(shifted), "P%s", names[i]);
        found += dlsym(RTLD_DEFAULT, names[i]) != NULL && dlsym(RTLD_DEFAULT, shifted) == NULL;
    }
    raise(SIGTERM);
    run_coroutine();
    printf("handled %d, found %d, finished %d\n", (int)handled, found, finished);
    return MPI_Finalize();
}
