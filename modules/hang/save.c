/* Writes the section: what the watchdog has found, as far as it still holds. */
#include "watchdog.h"

#include <sys/param.h>

static void save_episodes(strata_record_t *record)
{
    uint64_t count = watch.episode_count, kept = MIN(count, WAITS_EPISODES);
    strata_record_number(record, watch.episode);
    strata_record_number(record, count);
    strata_record_number(record, kept);
    for (uint64_t i = 0; i < kept; i++) {
        strata_record_number(record, watch.episodes[i].number);
        strata_record_number(record, watch.episodes[i].ms);
    }
}

static void save_silent(strata_record_t *record, bool still)
{
    uint32_t count = still ? MIN(watch.neighbours.silent_count, NODE_SILENT_RANKS) : 0;
    strata_record_number(record, count);
    for (uint32_t i = 0; i < count; i++)
        strata_record_number(record, watch.neighbours.silent[i]);
}

void watch_save(strata_record_t *record)
{
    const picture_t *picture = picture_latest();
    uint64_t edition = picture != NULL ? __atomic_load_n(&picture->edition, __ATOMIC_SEQ_CST) : 0;
    unsigned flags = __atomic_load_n(&watch.flags, __ATOMIC_ACQUIRE);

    /* Once the job is being ended, calls may fail and return, which is no progress. */
    activity_t now = flags & WAITS_ENDED ? watch.activity : threads_activity();
    bool idle = now.moves == watch.activity.moves;
    bool pictured = idle && picture != NULL && picture->activity.moves == now.moves;
    if (!idle)
        flags = 0;
    if (!pictured || picture->activity.state != now.state)
        flags &= ~(unsigned)WAITS_STEADY;
    if (watch.sampled_state != now.state)
        flags &= ~(unsigned)(WAITS_SAMPLED | WAITS_ALONE);
    if (hang.users == 0 && hang.started)
        flags |= WAITS_FINISHED;

    strata_record_number(record, flags | (hang.concurrent ? 0 : WAITS_ALONE));
    strata_record_number(record, hang.after_ms);
    strata_record_number(record, idle ? watch.idle_ms : 0);
    save_episodes(record);
    save_silent(record, flags & WAITS_STILL);
    strata_record_bytes(record, pictured ? picture->bytes : NULL, pictured ? picture->size : 0);
    strata_record_number(record,
                         pictured && edition % 2 == 0 &&
                             edition == __atomic_load_n(&picture->edition, __ATOMIC_SEQ_CST));
}
