/* Usage: flow_trials SEED TRIALS LARGEST [HEADER_BYTES], on two ranks.
 * Sends seeded messages of up to LARGEST bytes from rank 0 to rank 1. With flow_planter.c
 * preloaded, one movement of each is spoilt. Rank 1 prints what really happened, as one line of
 * JSON a trial.
 * FLOW_LAYOUT=contiguous or strided fixes the layout. */
#include "flow_planter.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum way {
    WAY_BLOCKING,
    WAY_NONBLOCKING,
    WAY_UNEXPECTED,
    WAY_BCAST,
    WAY_GATHER,
    WAYS,
} way_t;

typedef struct trial {
    way_t way;
    int words;
    int block; /* of a strided type, in words; 0 if the buffer is contiguous */
    MPI_Datatype type;
    int count;
    uint64_t *buffer;
} trial_t;

static int rank;
static uint64_t state;

static int below(int limit)
{
    uint64_t bits = state += WORD_STEP;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int)((bits ^ bits >> 31) % (uint64_t)limit);
}

/* Findings at one line of one function are merged, so each trial has a function of its own. */
#define DEFINE(number)                                                                             \
    static void trial_##number(const trial_t *t)                                                   \
    {                                                                                              \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        if (t->way == WAY_UNEXPECTED && rank == 1)                                                 \
            MPI_Probe(0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);                                    \
        if (t->way == WAY_BCAST)                                                                   \
            MPI_Bcast(t->buffer, t->count, t->type, 0, MPI_COMM_WORLD);                            \
        else if (t->way == WAY_GATHER)                                                             \
            MPI_Gather(rank == 0 ? t->buffer : MPI_IN_PLACE, t->count, t->type, t->buffer,         \
                       t->count, t->type, 1, MPI_COMM_WORLD);                                      \
        else if (t->way == WAY_NONBLOCKING && rank == 0)                                           \
            MPI_Isend(t->buffer, t->count, t->type, 1, 7, MPI_COMM_WORLD, &request);               \
        else if (t->way == WAY_NONBLOCKING)                                                        \
            MPI_Irecv(t->buffer, t->count, t->type, 0, 7, MPI_COMM_WORLD, &request);               \
        else if (rank == 0)                                                                        \
            MPI_Send(t->buffer, t->count, t->type, 1, 7, MPI_COMM_WORLD);                          \
        else                                                                                       \
            MPI_Recv(t->buffer, t->count, t->type, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);       \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
    }
#define NAME(number) trial_##number,
#define TEN(X, tens)                                                                               \
    X(tens##0)                                                                                     \
    X(tens##1)                                                                                     \
    X(tens##2) X(tens##3) X(tens##4) X(tens##5) X(tens##6) X(tens##7) X(tens##8) X(tens##9)
#define ALL(X) TEN(X, ) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5)

ALL(DEFINE)
static void (*const functions[])(const trial_t *) = {ALL(NAME)};

static trial_t choose(int largest)
{
    int orders = 1;
    while (16 << orders <= largest)
        orders++;
    trial_t trial = {.way = (way_t)below(WAYS), .type = MPI_UINT64_T};
    trial.words = 1 << below(orders);
    trial.words += below(trial.words);
    const char *layout = getenv("FLOW_LAYOUT");
    int strided = layout != NULL ? strcmp(layout, "strided") == 0 : below(3) == 0;
    trial.block = strided && trial.words >= 64 ? 1 << 4 * below(2) : 0;
    trial.words -= trial.block > 0 ? trial.words % trial.block : 0;
    trial.count = trial.block > 0 ? 1 : trial.words;
    if (trial.block > 0) {
        MPI_Type_vector(trial.words / trial.block, trial.block, 2 * trial.block, MPI_UINT64_T,
                        &trial.type);
        MPI_Type_commit(&trial.type);
    }
    trial.buffer = calloc(4 * (size_t)trial.words, sizeof(uint64_t));
    return trial;
}

static uint64_t *word_of(const trial_t *trial, int index)
{
    return &trial->buffer[trial->block > 0 ? index + index / trial->block * trial->block : index];
}

/* The first wrong byte and the end of the last, or two zeros. */
static void compare(const trial_t *trial, uint64_t first_word, long *wrong)
{
    wrong[0] = wrong[1] = 0;
    for (int i = 0; i < trial->words; i++) {
        uint64_t right = first_word + (uint64_t)i * WORD_STEP;
        for (int byte = 0; *word_of(trial, i) != right && byte < 8; byte++) {
            if (((char *)word_of(trial, i))[byte] == ((char *)&right)[byte])
                continue;
            wrong[0] = wrong[1] == 0 ? 8L * i + byte : wrong[0];
            wrong[1] = 8L * i + byte + 1;
        }
    }
}

/* Returns whether the fault has happened: that rank may make no such movement. */
static int attempt(int number, const trial_t *trial, plant_t plant, int victim)
{
    static const char *const ways[] = {"blocking", "nonblocking", "unexpected", "bcast", "gather"};
    static const char *const faults[] = {"dropped",  "shortened",   "shifted",
                                         "repeated", "misdirected", "flipped"};
    plant_t unplanted, *planter = dlsym(RTLD_DEFAULT, "flow_plant");
    uint64_t first_word = (uint64_t)below(1 << 30) << 32 | (uint64_t)below(1 << 30);
    for (int i = 0; i < trial->words; i++)
        *word_of(trial, i) = rank == 0 ? first_word + (uint64_t)i * WORD_STEP : 0;
    plant.word = first_word + (uint64_t)below(trial->words) * WORD_STEP;
    plant.armed = rank == victim;
    planter = planter != NULL ? planter : &unplanted;
    *planter = plant;
    MPI_Barrier(MPI_COMM_WORLD);
    functions[number](trial);
    planter->armed = 0;
    plant = *planter;
    long wrong[2];
    compare(trial, first_word, wrong);
    memset(trial->buffer, 0, 4 * (size_t)trial->words * sizeof(uint64_t));
    MPI_Bcast(&plant, sizeof(plant), MPI_BYTE, victim, MPI_COMM_WORLD);
    if (rank == 1 && plant.call[0] != '\0')
        printf("{\"function\":\"trial_%d\",\"way\":\"%s\",\"bytes\":%d,\"block\":%d,\"fault\":\"%"
               "s\",\"rank\":%d,"
               "\"call\":\"%s\",\"library\":\"%s\",\"site\":%" PRIu64
               ",\"first\":%ld,\"end\":%ld}\n",
               number, ways[trial->way], 8 * trial->words, 8 * trial->block, faults[plant.fault],
               victim, plant.call, plant.library, plant.offset, wrong[0], wrong[1]);
    return plant.call[0] != '\0';
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int trials = argc > 3 ? (int)strtol(argv[2], NULL, 10) : -1;
    if (trials < 0 || trials > (int)(sizeof(functions) / sizeof(*functions)))
        MPI_Abort(MPI_COMM_WORLD, 2);
    for (int number = 0; number < trials; number++) {
        /* How many attempts a trial takes depends on timing, which must not change the next. */
        state = strtoull(argv[1], NULL, 10) << 32 | (uint64_t)number;
        trial_t trial = choose((int)strtol(argv[3], NULL, 10));
        plant_t plant = {.fault = (fault_t)(number % FAULTS), .spared = below(2)};
        plant.header_bytes = argc > 4 ? (int)strtol(argv[4], NULL, 10) : 0;
        int victim = below(2);
        if (!attempt(number, &trial, plant, victim)) {
            plant.spared = 0;
            if (!attempt(number, &trial, plant, victim))
                attempt(number, &trial, plant, 1 - victim);
        }
        if (trial.block > 0)
            MPI_Type_free(&trial.type);
        free(trial.buffer);
    }
    MPI_Finalize();
    return 0;
}
