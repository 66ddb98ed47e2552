/* Puts a snapshot together from the process's state and the modules' sections. */
#include "core/run/snapshot.h"

#include "core/chain/chain.h"
#include "core/run/finding.h"
#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/objects.h"
#include "core/run/sentry.h"
#include "core/run/world.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LEAST_LEAD_SECONDS = 4 /* less may be the time that a write takes */
};

typedef enum progress {
    UNSET,
    BEING_SET,
    SET,
} progress_t;

static record_process_t constant;
static char host[HOST_NAME_MAX + 1];
static char library[128];
static _Atomic uint64_t running_since, finalized_at;
static _Atomic int64_t server_epoch; /* the file server's time when the monotonic clock was 0 */
static ending_t ending;
static uint64_t ended_ns;
static _Atomic progress_t ending_progress;

void snapshot_prepare(void)
{
    gethostname(host, sizeof(host) - 1);
    world_describe_library(library, sizeof(library));
    constant = (record_process_t){.spawned = world_launch()->spawned,
                                  .started_ns = strata_clock_ns(CLOCK_REALTIME),
                                  .node = launch_node(),
                                  .launcher = world_launch()->launcher,
                                  .pid = (uint64_t)getpid(),
                                  .start_ticks = launch_start_ticks(getpid()),
                                  .host = host,
                                  .program = objects_program(),
                                  .mpi = library,
                                  .call = "",
                                  .run = journal_run()};
}

static int64_t seconds(clockid_t clock)
{
    return (int64_t)(strata_clock_ns(clock) / 1000000000U);
}

void snapshot_compare_clocks(void)
{
    struct stat file;
    /* Not through libc, where a library that shifts the clock shifts this too. */
    if (syscall(SYS_newfstatat, AT_FDCWD, node_file_path(), &file, 0) == 0)
        server_epoch = file.st_mtime - seconds(CLOCK_MONOTONIC);
}

/* It stays right if the wall clock is set while the job runs. */
static int64_t clock_lead(void)
{
    int64_t lead = seconds(CLOCK_REALTIME) - (server_epoch + seconds(CLOCK_MONOTONIC));
    return server_epoch != 0 && llabs(lead) >= LEAST_LEAD_SECONDS ? lead : 0;
}

void snapshot_set_running(void)
{
    if (running_since == 0)
        running_since = strata_now_ns();
    finalized_at = 0;
}

void snapshot_set_finalized(void)
{
    finalized_at = strata_now_ns();
}

bool snapshot_is_finalized(void)
{
    return finalized_at != 0;
}

bool snapshot_set_ending(ending_t first)
{
    progress_t unset = UNSET;
    if (!atomic_compare_exchange_strong(&ending_progress, &unset, BEING_SET))
        return false;
    ending = first;
    ended_ns = strata_clock_ns(CLOCK_REALTIME);
    ending_progress = SET;
    return true;
}

void snapshot_clear_ending(void)
{
    ending_progress = UNSET;
}

static record_process_t describe_process(void)
{
    record_process_t process = constant;
    uint64_t since = running_since;
    uint64_t until = finalized_at;
    process.rank = (uint64_t)strata_world_rank() + 1;
    process.size = strata_world_size() > 0 ? (uint64_t)strata_world_size() : 0;
    process.state = since != 0 ? RECORD_RUNNING : RECORD_STARTING;
    process.finalized = until != 0;
    process.outlived = sentry_outlived();
    process.saved_ns = strata_clock_ns(CLOCK_REALTIME);
    process.clock_lead = (uint64_t)clock_lead();
    process.elapsed_ns = since != 0 ? (until != 0 ? until : strata_now_ns()) - since : 0;
    if (ending_progress == SET) {
        strata_location_t where;
        objects_locate(ending.where, &where);
        /* The time that dying takes must not change who failed first. */
        uint64_t dying_ns = process.saved_ns - ended_ns;
        if (dying_ns < RECORD_SAVE_SECONDS * 1000000000ULL) {
            process.saved_ns = ended_ns;
            process.elapsed_ns -= until == 0 && dying_ns < process.elapsed_ns ? dying_ns : 0;
        }
        process.state = ending.state;
        process.code = (uint64_t)(int64_t)ending.code;
        process.where_object = where.object;
        process.where_offset = where.offset;
        process.call = ending.function != NO_FUNCTION ? function_name(ending.function) : "";
    }
    return process;
}

static void write_chain(strata_record_t *record)
{
    record_section_begin(record, RECORD_SECTION_CHAIN, 1, 0);
    for (size_t i = 0; i < chain.count; i++) {
        const layer_t *layer = chain.layers[i];
        strata_record_string(record,
                             layer->module != NULL ? layer->module->name : layer->plan->name);
        strata_record_string(record, chain.plan.stacks[layer->plan->stack].name);
        strata_record_number(record, layer->module != NULL);
    }
    strata_record_common(record);
    record_section_end(record);
}

static bool is_named(const char *const *names, const char *name)
{
    while (*names != NULL && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* Of the modules with these names, or of all. */
static void write_modules(strata_record_t *record, const char *const *names)
{
    for (size_t i = 0; i < chain.count; i++) {
        const strata_module_t *module = chain.layers[i]->module;
        if (module == NULL || module->save == NULL ||
            (names != NULL && !is_named(names, module->name)))
            continue;
        record_section_begin(record, module->name, module->record_version, i + 1);
        module->save(record);
        record_section_end(record);
    }
}

void snapshot_write(strata_record_t *record, const void *alerted)
{
    record_process_t process = describe_process();
    process.alerted = alerted != NULL;
    objects_write(record);
    record_process_write(record, &process);
    write_chain(record);
    findings_write_repeats(record);
    write_modules(record, NULL);
}

void snapshot_write_part(strata_record_t *record, const void *names)
{
    objects_write(record);
    write_modules(record, names);
}
