/* Reads /proc/self/task (see proc(5)). */
#include "task.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TEXT_SIZE = 1 << 13,
    CALL_WORDS = 8,   /* six arguments, the stack pointer and the program counter */
    THREAD_CLOCK = 6, /* in the three low bits of a clock's ID */
};

pid_t task_self(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* Valid until the next call, and empty if the file cannot be read. */
static const char *read_file(pid_t thread, const char *name)
{
    static char text[TEXT_SIZE];
    char path[64], digits[16], *first = digits + sizeof(digits) - 1;
    for (*first = '\0'; thread > 0; thread /= 10)
        *--first = (char)('0' + thread % 10);
    stpcpy(stpcpy(stpcpy(stpcpy(path, "/proc/self/task/"), first), "/"), name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd >= 0 ? read(fd, text, sizeof(text) - 1) : 0;
    text[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
    return text;
}

static bool is_ours(pid_t thread)
{
    /* The main thread bears the program's name, which may be anything. */
    return thread != getpid() && strncmp(read_file(thread, "comm"), "strata-", 7) == 0;
}

size_t task_list(pid_t *threads, size_t capacity)
{
    static struct dirent64 entries[8];
    size_t count = 0;
    int fd = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    for (long size; (size = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0;) {
        for (const char *at = (const char *)entries; at < (const char *)entries + size;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;
            pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
            if (thread > 0 && count < capacity && !is_ours(thread))
                threads[count++] = thread;
            at += entry->d_reclen;
        }
    }
    close(fd);
    return count;
}

static bool is_endless_wait(long call, const uintptr_t *arguments)
{
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    return call == SYS_futex && arguments[3] == 0 &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET ||
            operation == FUTEX_LOCK_PI);
}

task_state_t task_look(pid_t thread, task_stop_t *stop)
{
    const char *text = read_file(thread, "syscall");
    char *rest;
    long call = strtol(text, &rest, 10);
    if (rest == text)
        return syscall(SYS_tgkill, getpid(), thread, 0) == 0 ? TASK_RUNNING : TASK_GONE;
    uintptr_t words[CALL_WORDS] = {0};
    for (size_t i = call >= 0 ? 0 : CALL_WORDS - 2; i < CALL_WORDS; i++)
        words[i] = strtoull(rest, &rest, 16);
    *stop = (task_stop_t){words[CALL_WORDS - 2], words[CALL_WORDS - 1], call >= 0,
                          is_endless_wait(call, words)};
    return stop->sp != 0 ? TASK_BLOCKED : TASK_GONE;
}

bool task_runs(pid_t thread, uint64_t *blocked)
{
    static const char label[] = "\nSigBlk:";
    const char *text = read_file(thread, "status"), *mask = strstr(text, label);
    *blocked = mask != NULL ? strtoull(mask + strlen(label), NULL, 16) : 0;
    return strstr(text, "\nState:\tR") != NULL;
}

/* As pthread_getcpuclockid makes it. */
clockid_t task_clock(pid_t thread)
{
    return (clockid_t)(~(unsigned)thread << 3 | THREAD_CLOCK);
}

pid_t task_of_clock(clockid_t clock)
{
    return (pid_t)(~(unsigned)clock >> 3);
}
