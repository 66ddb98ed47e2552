/* The thread that saves every few seconds, so that even SIGKILL loses little. */
#ifndef CORE_SAVER_H
#define CORE_SAVER_H

/* Does nothing if it runs. */
void saver_start(void);

/* It saves no more, and soon ends, so that it cannot keep alive a process whose threads are done.
 */
void saver_stop(void);

#endif
