/* How flow_trials.c asks flow_planter.c for a fault. */
#ifndef BENCH_FLOW_PLANTER_H
#define BENCH_FLOW_PLANTER_H

#include <stdint.h>

typedef enum fault {
    FAULT_DROPPED,
    FAULT_SHORTENED,
    FAULT_SHIFTED,
    FAULT_REPEATED,
    FAULT_MISDIRECTED,
    FAULT_FLIPPED,
    FAULTS,
} fault_t;

/* A message is 64-bit words that count up by this, so a movement shows which of them it has. */
#define WORD_STEP UINT64_C(0x9e3779b97f4a7c15)

typedef struct plant {
    int armed;
    fault_t fault;
    uint64_t word;    /* the fault hits a movement that has it */
    int spared;       /* so many such movements pass first */
    int header_bytes; /* it also hits what comes before the words, if that has just this size */

    /* Where the library made the call that it hit. */
    char call[24], library[64];
    uint64_t offset;
} plant_t;

#endif
