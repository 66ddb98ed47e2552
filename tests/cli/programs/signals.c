/* Makes the file "ready", then prints each signal that it gets until half a second passes with
 * none. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGCONT);
    sigprocmask(SIG_BLOCK, &all, NULL);
    mkdir("ready", 0777);
    struct timespec wait = {.tv_sec = 30};
    for (int number; (number = sigtimedwait(&all, NULL, &wait)) > 0;) {
        puts(sigabbrev_np(number));
        wait = (struct timespec){.tv_nsec = 500L * 1000 * 1000};
    }
    return 5;
}
