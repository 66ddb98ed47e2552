/* The module `switch-matrix`: PnMPI's switch between two sizes of communicator. */
#include <stdio.h>
#include <strata/chain.h>
#include <strata/stack.h>
#include <strata/switch.h>

enum {
    A,
    B,
    SIDES
};

typedef struct matrix_config {
    uint64_t sizes[SIDES];
    strata_words_t stacks[SIDES];
} matrix_config_t;

#define SIDE_OPTIONS(side)                                                                         \
    {"comm" #side,                                                                                 \
     STRATA_OPT_COUNT,                                                                             \
     NULL,                                                                                         \
     "The size of the communicators for stack" #side ".",                                          \
     offsetof(matrix_config_t, sizes[side]),                                                       \
     NULL,                                                                                         \
     NULL},                                                                                        \
    {                                                                                              \
        "stack" #side, STRATA_OPT_STACKS, NULL,                                                    \
            "The stack for communicators of size comm" #side ".",                                  \
            offsetof(matrix_config_t, stacks[side]), NULL, NULL                                    \
    }

static const strata_option_t options[] = {SIDE_OPTIONS(A), SIDE_OPTIONS(B), {0}};

static const matrix_config_t *config;
static const char *names[SIDES];

static int choose(const strata_switch_comm_t *comm)
{
    if ((uint64_t)comm->size == config->sizes[B])
        return B;
    return (uint64_t)comm->size == config->sizes[A] ? A : STRATA_SWITCH_NONE;
}

/* In one write even if stdout has no buffer, so that the ranks' lines do not mix. */
static void say(const char *lines)
{
    fputs(lines, stdout);
    fflush(stdout);
}

typedef struct init {
    int *argc;
    char ***argv;
    int required;
    int *provided;
    bool threaded;
} init_t;

static int call_init(const init_t *init, strata_function_t target)
{
    if (!init->threaded)
        return ((__typeof__(PMPI_Init) *)target)(init->argc, init->argv);
    return ((__typeof__(PMPI_Init_thread) *)target)(init->argc, init->argv, init->required,
                                                    init->provided);
}

/* Claims both stacks, so that each has its turn after the current one, below its line. */
static int initialise(const init_t *init, strata_function_t onward)
{
    int function = strata_function_id(init->threaded ? "MPI_Init_thread" : "MPI_Init");
    const strata_function_t *routes[SIDES] = {NULL, NULL};
    for (int side = A; side < SIDES; side++) {
        size_t stack = (size_t)strata_stack_find(names[side]);
        const strata_function_t *top = strata_stack_routes(stack, strata_stack_info(stack)->first);
        if (top != NULL && strata_stack_claim(stack, function))
            routes[side] = top;
    }
    say("Running main Init\n");
    int error = call_init(init, onward);
    for (int side = A; side < SIDES && error == MPI_SUCCESS; side++) {
        say(side == A ? "Running Init A\n" : "Running Init B\n");
        if (routes[side] != NULL)
            error = call_init(init, routes[side][function]);
    }
    say("Init done\n");
    return error;
}

STRATA_API int MPI_Init(int *argc, char ***argv)
{
    return initialise(&(init_t){.argc = argc, .argv = argv}, (strata_function_t)PMPI_Init);
}

STRATA_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return initialise(&(init_t){argc, argv, required, provided, true},
                      (strata_function_t)PMPI_Init_thread);
}

/* The core nests the stacks, so that MPI is still up in each. */
STRATA_API int MPI_Finalize(void)
{
    say("Running main Finalize\nRunning Finalize A\nRunning Finalize B\n");
    int error = PMPI_Finalize();
    say("Finalize done\n");
    return error;
}

static strata_status_t matrix_open(strata_instance_t *self, const void *given)
{
    config = given;
    for (int side = A; side < SIDES; side++) {
        const char *option = side == A ? "stackA" : "stackB";
        if (config->stacks[side].count != 1) {
            strata_fail(self, option, "'%s' takes one stack", option);
            strata_hint(self, "commsize-switch takes any number of sizes and stacks");
            return STRATA_ERR_FAILED;
        }
        names[side] = config->stacks[side].items[0];
    }
    strata_switch_rule_t rule = {.stacks = {names, SIDES}, .choose = choose, .by_value_only = true};
    return strata_switch_open(self, rule, NULL);
}

/* clang-format off */
STRATA_MODULE(switch-matrix, .summary = "Send calls on communicators of two sizes to two stacks.",
              .options = options, .config_size = sizeof(matrix_config_t), .needs = "switch",
              .open = matrix_open);
