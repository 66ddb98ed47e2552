/* Calls the interpreter's own dump, which needs no lock but may trip over a frame that is half
 * built. So it runs in a child that shares our memory, where a fault ends only the child. */
#include "python.h"

#include "task.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_STACK = 1 << 16,
    DUMP_SIZE = 1 << 16, /* what a pipe holds */
    CHILD_SECONDS = 1,
};

/* NULL in any other program. */
extern STRATA_API __attribute__((weak)) const char *
_Py_DumpTracebackThreads(int fd, void *interpreter, void *current);

typedef struct job {
    pid_t thread;
    char *text;
    size_t capacity;
    size_t size;
} job_t;

bool python_is_interpreter(const strata_binary_t *binary)
{
    uintptr_t dump = (uintptr_t)_Py_DumpTracebackThreads;
    return dump >= binary->start && dump < binary->end;
}

static void give_up(int number)
{
    (void)number;
    syscall(SYS_exit, 0);
}

/* The child has handlers of its own, and starts with all signals blocked. */
static void expect_faults(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
        sigaction(numbers[i], &(struct sigaction){.sa_handler = give_up}, NULL);
        sigaddset(&set, numbers[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    alarm(CHILD_SECONDS);
}

/* Each thread's lines follow "Thread 0x...", which gives its pthread_t, and end at an empty one. */
static void pick_lines(const char *dump, job_t *job)
{
    static const char label[] = "hread 0x";
    while ((dump = strstr(dump, label)) != NULL) {
        clockid_t clock;
        pthread_t id = (pthread_t)strtoull(dump + strlen(label), NULL, 16);
        const char *lines = dump + strcspn(dump, "\n"), *end = strstr(lines, "\n\n");
        dump = end != NULL ? end : lines + strlen(lines);
        size_t size = (size_t)(dump - lines);
        if (pthread_getcpuclockid(id, &clock) == 0 && task_of_clock(clock) == job->thread &&
            size < job->capacity) {
            memcpy(job->text, lines, size);
            job->text[size] = '\0';
            job->size = size + 1;
            return;
        }
    }
}

static int dump_in_child(void *job)
{
    static char dump[DUMP_SIZE + 1];
    int ends[2];
    expect_faults();
    if (pipe2(ends, O_NONBLOCK) != 0)
        return 0;
    _Py_DumpTracebackThreads(ends[1], NULL, NULL);
    ssize_t size = read(ends[0], dump, DUMP_SIZE);
    /* A full pipe has cut some thread's lines. */
    dump[size > 0 && size < DUMP_SIZE ? size : 0] = '\0';
    pick_lines(dump, job);
    return 0;
}

size_t python_traceback(pid_t thread, char *text, size_t capacity)
{
    static _Alignas(64) char stack[CHILD_STACK];
    job_t job = {thread, text, capacity, 0};
    /* With no signal at its end, the program's SIGCHLD handler and its wait do not see it. */
    pid_t child = clone(dump_in_child, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, &job);
    while (child > 0 && waitpid(child, NULL, (int)__WCLONE) < 0 && errno == EINTR)
        continue;
    return job.size;
}
