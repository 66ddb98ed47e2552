/* What the files of the module `inject` share. docs/inject.md is its manual. */
#ifndef INJECT_INJECT_H
#define INJECT_INJECT_H

#include <strata/callsites.h>
#include <strata/operations.h>
#include <strata/phases.h>

#pragma GCC visibility push(hidden)

/* In the order of the option's choices. */
typedef enum fault {
    FAULT_NONE,
    FAULT_DELAY,
    FAULT_LOOP,
    FAULT_DROP,
    FAULT_REPEAT,
    FAULT_FLIP,
    FAULT_CPU,
    FAULT_MEMORY,
} fault_t;

#define FAULT_NAMES "none delay loop drop repeat flip cpu memory"

typedef struct inject_config {
    int fault;
    int after; /* the option `where` */
    const char *rank, *site, *phase, *truth;
    strata_words_t calls;
    uint64_t occurrence, among, times, every, seed, duration, threads, size;
    bool busy, list;
} inject_config_t;

/* A call of the program's. */
typedef struct spot {
    const strata_signature_t *function; /* NULL if there was none */
    const strata_site_t *site;
} spot_t;

typedef struct inject {
    strata_instance_t *self;
    const inject_config_t *config;
    const strata_operations_t *operations;
    const strata_callsites_t *callsites;
    const strata_phases_t *phases;
    size_t storage_key;
} inject_t;

extern inject_t inject;

/* choice.c: which calls get the fault. */
strata_status_t choice_open(void);
bool choice_takes_rank(void);
bool choice_takes_call(strata_call_t *call, spot_t spot);

/* Counts a call that was taken. Returns its occurrence if the fault is due, and else 0. */
uint64_t choice_count(void);

/* A number below `limit` that depends only on the seed and the purpose. */
uint64_t choice_seeded(uint64_t purpose, uint64_t limit);

/* burden.c: faults that cost time. */
void burden_delay(void);
void burden_loop(void);
void burden_threads(void);

/* message.c: faults in data. */
strata_status_t message_open(void);
bool message_suits(strata_call_t *call);
int message_drop(strata_call_t *call, const strata_link_t *next);
int message_repeat(strata_call_t *call, const strata_link_t *next);
int message_flip_sent(strata_call_t *call, const strata_link_t *next, uint64_t occurrence);
void message_flip_received(strata_call_t *call, uint64_t occurrence);

/* truth.c: what was done, or could be. None of it goes to the run directory. */
strata_status_t truth_open(void);
void truth_tell(spot_t spot, spot_t previous, uint64_t occurrence);
void truth_note(spot_t spot);
void truth_list(void);

/* The path of the binary that holds the site. */
const char *truth_binary(const strata_site_t *site);

#pragma GCC visibility pop

#endif
