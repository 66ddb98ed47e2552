/* The service of the provider `switch`, which holds the wrappers of a module that chooses between
 * stacks. Such a module has an option of the type STRATA_OPT_STACKS, names `switch` in its `needs`
 * and installs a rule in `open`. docs/switches.md says where each call goes. */
#ifndef STRATA_SWITCH_H
#define STRATA_SWITCH_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

/* A choice is a place in the rule's `stacks`, from 0. Any other number means the same as this. */
#define STRATA_SWITCH_NONE (-1)

/* What a rule is told of a communicator, which is valid. */
typedef struct strata_switch_comm {
    MPI_Comm handle;
    int rank;
    int size;        /* of the local group */
    int remote_size; /* 0 unless it is an intercommunicator */
    const char *name;
} strata_switch_comm_t;

/* New members are added at the end. */
typedef struct strata_switch_rule {
    size_t size; /* sizeof(strata_switch_rule_t) */
    strata_words_t stacks;

    /* Optional. Asked, on any thread, when a communicator is first used and after it was renamed.
     * The answer is cached and may be asked for again, so it must not change by itself. */
    int (*choose)(const strata_switch_comm_t *comm);

    /* Routes only by communicators that are passed by value: not by the window or the file made
     * from one, nor by the one that a call frees. */
    bool by_value_only;
} strata_switch_rule_t;

typedef struct strata_switch {
    /* Call it once, in `open`. */
    strata_status_t (*install)(strata_instance_t *self, const strata_switch_rule_t *rule);

    /* From now on, this is the choice for calls that have no communicator or for which `choose` has
     * none. At first they go on in the current stack. Thread-safe, as is the next. */
    void (*divert)(int choice);

    /* Drops the cached answers of `choose`, after something has changed that it depends on. */
    void (*reconsider)(void);
} strata_switch_t;

#define STRATA_SWITCH_SIGNATURE "strata_switch_t 1"

/* Subscribes and installs the rule. `service` may be NULL. */
static inline strata_status_t strata_switch_open(strata_instance_t *self, strata_switch_rule_t rule,
                                                 const strata_switch_t **service)
{
    const void *found = NULL;
    strata_status_t status =
        strata_service_subscribe(self, "switch", STRATA_SWITCH_SIGNATURE, &found);
    if (status != STRATA_OK)
        return status;
    if (service != NULL)
        *service = (const strata_switch_t *)found;
    rule.size = sizeof(rule);
    return ((const strata_switch_t *)found)->install(self, &rule);
}

STRATA_END_DECLS

#endif
