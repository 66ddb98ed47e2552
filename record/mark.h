/* The file DIR/.run: which run the directory holds, and when that was seen to end. */
#ifndef RECORD_MARK_H
#define RECORD_MARK_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* The variable in which `strata run` gives all its launches one identity, in hexadecimal. */
#define MARK_VARIABLE "STRATA_RUN"

enum {
    MARK_LINE = 17 /* each of the two numbers has 16 hexadecimal digits and a line of its own */
};

/* What the file lacks is 0. */
typedef struct mark {
    const char *directory;
    uint64_t run;
    time_t ended; /* by the file server's clock */
    bool timed;
    time_t lag; /* of this node's clock behind the server's, once it is timed */
} mark_t;

/* False if it is too long. */
bool mark_path(const char *directory, char path[PATH_MAX]);

/* `directory` must outlive the result. */
mark_t mark_read(const char *directory);

/* The time by the file server's clock. The first call touches the file to see that; if it may not,
 * this node's clock stands in. */
time_t mark_now(mark_t *mark);

/* Does nothing if there is no such file. */
void mark_end(const char *directory);

#endif
