/* Preloaded, makes a library that yields while it waits sleep instead, so that a stuck job leaves
 * the cores to others. */
#include <sched.h>
#include <unistd.h>

enum {
    NAP_MICROSECONDS = 50
};

int sched_yield(void)
{
    return usleep(NAP_MICROSECONDS);
}
