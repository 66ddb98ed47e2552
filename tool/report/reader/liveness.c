/* Tells running processes from dead ones, on this node and on others. */
#include "tool/report/reader/liveness.h"

#include "record/launch.h"

enum {
    ENDING_SECONDS = 4, /* for clocks that differ a little, and ranks that outlive their launcher */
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
           is_within(LIVENESS_FRESH_SECONDS, liveness->modified, liveness->now);
}

static bool has_saved_lately(mark_t *mark, const record_process_t *process)
{
    time_t saved = (time_t)(process->saved_ns / second_ns - process->clock_lead);
    bool ended =
        process->run == mark->run && mark->ended != 0 && saved <= mark->ended + ENDING_SECONDS;
    return !ended && is_within(LIVENESS_FRESH_SECONDS, saved, mark_now(mark));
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

    if (process->run != 0)
        return has_saved_lately(liveness->mark, process);

    /* The record does not say how its clock stands to the file server's. Either may be wrong, so
     * one is enough. The file's time speaks only for the processes that wrote to it lately. */
    time_t saved = (time_t)(process->saved_ns / second_ns);
    return is_within(LIVENESS_FRESH_SECONDS, saved, liveness->now) ||
           (is_within(LIVENESS_FRESH_SECONDS, liveness->modified, liveness->now) &&
            is_within(LIVENESS_FRESH_SECONDS, saved, (time_t)(liveness->latest_ns / second_ns)) &&
            is_within(SKEW_SECONDS, saved, liveness->now));
}
