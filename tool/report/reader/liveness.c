/* Tells running processes from dead ones, on this node and on others. */
#include "tool/report/reader/liveness.h"

#include "record/directory.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    FRESH_SECONDS = 15 * RECORD_SAVE_SECONDS,
    SKEW_SECONDS = 24 * 60 * 60, /* beyond this, an old run has just been copied */
};

static const uint64_t second_ns = 1000000000;

static bool is_within(time_t seconds, time_t then, time_t now)
{
    return then >= now - seconds && then <= now + seconds;
}

static bool can_live(const liveness_t *liveness, const record_process_t *process)
{
    return liveness->signs != LIVENESS_NONE &&
           (process->state <= RECORD_RUNNING || process->state == RECORD_SIGNALLED);
}

static bool is_heard_from(const liveness_t *liveness, const record_process_t *process)
{
    return liveness->signs == LIVENESS_ANY && process->state <= RECORD_RUNNING &&
           !process->alerted && !process->finalized;
}

bool liveness_needs_latest(const liveness_t *liveness, const record_process_t *process)
{
    return liveness->latest_ns == 0 && process->run == 0 && process->node != liveness->this_node &&
           is_heard_from(liveness, process) &&
           is_within(FRESH_SECONDS, liveness->modified, liveness->now);
}

/* This node's clock may be the wrong one. Touching a file shows the server's, to those who may. */
static time_t server_now(const liveness_t *liveness)
{
    static const char *asked;
    static time_t lag;
    char path[PATH_MAX];
    struct stat file;
    if (liveness->directory != asked) {
        asked = liveness->directory;
        bool touched = asked != NULL && run_directory_marker(asked, path) &&
                       utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) == 0 &&
                       lstat(path, &file) == 0;
        lag = touched ? file.st_mtime - time(NULL) : 0;
    }
    return liveness->now + lag;
}

bool liveness_judge(const liveness_t *liveness, const record_process_t *process)
{
    if (!can_live(liveness, process))
        return false;
    if (process->node == liveness->this_node)
        return process->pid <= INT32_MAX && process->start_ticks != 0 &&
               launch_start_ticks((pid_t)process->pid) == process->start_ticks;
    if (!is_heard_from(liveness, process))
        return false;

    time_t saved = (time_t)(process->saved_ns / second_ns);
    if (process->run != 0)
        return is_within(FRESH_SECONDS, (time_t)((uint64_t)saved - process->clock_lead),
                         server_now(liveness));

    /* The record does not say how its clock stands to the file server's. Either may be wrong, so
     * one is enough. The file's time speaks only for the processes that wrote to it lately. */
    return is_within(FRESH_SECONDS, saved, liveness->now) ||
           (is_within(FRESH_SECONDS, liveness->modified, liveness->now) &&
            is_within(FRESH_SECONDS, saved, (time_t)(liveness->latest_ns / second_ns)) &&
            is_within(SKEW_SECONDS, saved, liveness->now));
}
