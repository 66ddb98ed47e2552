/* Makes sure, inside MPI_Init, that all ranks put the same header on their messages.
 *
 * A rank without Strata is running its program by now, and would take any message or collective of
 * ours for the program's. So answers go up a binary tree through the launcher's name service, and
 * only when all have answered does a message go down it. */
#include "header.h"
#include "provider.h"
#include "record/drain.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <strata/stack.h>
#include <time.h>

enum {
    TAG = 32767,
    TEXT = 200, /* less than any MPI_MAX_PORT_NAME */
    FIRST_PAUSE_NS = 20000,
    LAST_PAUSE_NS = 200000000,
    PER_RANK_NS = 2000000, /* one server answers all ranks */
};

#define GREETING "strata-piggyback:"

typedef struct roll {
    const strata_comm_t *world;
    char answer[TEXT];
    bool by_name;
    uint64_t began, limit;
} roll_t;

static _Noreturn STRATA_PRINTF(1, 2) void stop(const char *format, ...)
{
    char cause[3 * TEXT], message[4 * TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    snprintf(message, sizeof(message), "ranks run different tool stacks: %s", cause);
    fprintf(stderr,
            "strata: error: piggyback: %s\n"
            "strata: hint: give every program of the job the same modules; if ranks are only slow "
            "to start, raise piggyback.patience\n",
            message);
    strata_finding_report(&(strata_finding_t){.size = sizeof(strata_finding_t),
                                              .kind = "incomplete",
                                              .severity = STRATA_ERROR,
                                              .message = message});
    drain_stderr();
    library.Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

/* Worlds that are spawned share the name service, and a chain may have several instances. */
static void name_of(const roll_t *roll, int rank, char name[TEXT])
{
    size_t instance = 0;
    for (size_t i = 0; i < strata_layer_of(provider.self)->position; i++) {
        const char *module = strata_layer_info(i)->module;
        instance += module != NULL && strcmp(module, "piggyback") == 0;
    }
    snprintf(name, TEXT, "strata-%" PRIx64 "-%zu-%d", strata_world_identity(), instance,
             strata_comm_world_rank(roll->world, rank));
}

static bool hear_message(int rank, char *answer)
{
    int found = 0;
    MPI_Message message;
    if (library.Improbe(rank, TAG, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE) !=
            MPI_SUCCESS ||
        !found)
        return false;
    library.Mrecv(answer, TEXT - 1, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    return true;
}

static void await(const roll_t *roll, int rank, bool is_child)
{
    char name[TEXT], answer[MPI_MAX_PORT_NAME + TEXT] = "";
    int world_rank = strata_comm_world_rank(roll->world, rank);
    name_of(roll, rank, name);
    /* Whoever waits for a child knows more, and so should speak first. */
    uint64_t limit = is_child ? roll->limit : roll->limit + roll->limit / 4;
    while (!hear_message(rank, answer) &&
           !(is_child && roll->by_name &&
             library.Lookup_name(name, MPI_INFO_NULL, answer) == MPI_SUCCESS)) {
        uint64_t waited = strata_now_ns() - roll->began, pause = FIRST_PAUSE_NS + waited / 8;
        if (waited > limit)
            stop("rank %d has not answered rank %d within %.3g s, so it or a rank that it waits "
                 "for runs without Strata, or without a module that adds to messages",
                 world_rank, strata_world_rank(), (double)waited / 1e9);
        nanosleep(
            &(struct timespec){.tv_nsec = pause < LAST_PAUSE_NS ? (long)pause : LAST_PAUSE_NS},
            NULL);
    }
    size_t skip = strlen(GREETING);
    if (strncmp(answer, GREETING, skip) != 0)
        stop("rank %d runs without Strata, or without a module that adds to messages", world_rank);
    if (strcmp(answer, roll->answer) != 0)
        stop("rank %d adds '%s' to its messages, but rank %d adds '%.*s'", strata_world_rank(),
             roll->answer + skip, world_rank, TEXT, answer + skip);
}

static void tell(const roll_t *roll, int rank)
{
    library.Send(roll->answer, (int)strlen(roll->answer) + 1, MPI_CHAR, rank, TAG, MPI_COMM_WORLD);
}

static void answer_parent(const roll_t *roll, int parent)
{
    char name[TEXT];
    name_of(roll, roll->world->rank, name);
    bool published =
        roll->by_name && library.Publish_name(name, MPI_INFO_NULL, roll->answer) == MPI_SUCCESS;
    if (!published)
        tell(roll, parent);
    await(roll, parent, false);
    if (published)
        library.Unpublish_name(name, MPI_INFO_NULL, roll->answer);
}

void roll_call(const strata_comm_t *world)
{
    roll_t roll = {.world = world,
                   .answer = GREETING,
                   .by_name = provider.config.roll_call == ROLL_CALL_NAMES,
                   .began = strata_now_ns(),
                   .limit = provider.config.patience + (uint64_t)world->size * PER_RANK_NS};
    header_describe(roll.answer + strlen(GREETING), TEXT - strlen(GREETING));
    int first = world->rank < world->size / 2 ? 2 * world->rank + 1 : world->size;
    int end = first < world->size - 1 ? first + 2 : world->size;

    /* The name service raises its errors on the world up to MPI 3, and then on MPI_COMM_SELF. */
    MPI_Errhandler of_world = errors_return(MPI_COMM_WORLD), of_self = errors_return(MPI_COMM_SELF);
    for (int child = first; child < end; child++)
        await(&roll, child, true);
    if (world->rank > 0)
        answer_parent(&roll, (world->rank - 1) / 2);
    for (int child = first; child < end; child++)
        tell(&roll, child);
    errors_restore(MPI_COMM_SELF, of_self);
    errors_restore(MPI_COMM_WORLD, of_world);
}
