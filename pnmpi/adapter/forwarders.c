/* For each MPI function: XMPI_X, XMPI_X_NewStack, pnmpi_enter_MPI_X and pnmpi_again_MPI_X. */
#include "pnmpi/adapter/adapter.h"

/* Functions with equally many words share the code that asks the runtime for the way. */
#define ASKERS(result, words)                                                                      \
    static __attribute__((noinline, unused))                                                       \
    result ask_##result##_##words(int handle FURTHER_PARAMETERS(words), int function)              \
    {                                                                                              \
        return FORWARD(route(handle, function), result, words);                                    \
    }
#define FURTHER_WORDS(words) IF_NO_WORDS(words, NOTHING, AFTER_COMMA)(WORDS_##words())
#define ASK(handle, id, result, words) ask_##result##_##words(handle FURTHER_WORDS(words), id)

enum {
    ONWARD = -1, /* in the place of a handle */
    AGAIN = -2,
};

static strata_function_t route(int handle, int function)
{
    if (handle == AGAIN)
        return pnmpi_route_again(adapter_get(), function);
    return pnmpi_route(adapter_get(), handle, function);
}

/* clang-format off */
ASKERS(double, 0) ASKERS(word_t, 0) ASKERS(word_t, 1) ASKERS(word_t, 2) ASKERS(word_t, 3)
ASKERS(word_t, 4) ASKERS(word_t, 5) ASKERS(word_t, 6) ASKERS(word_t, 7) ASKERS(word_t, 8)
ASKERS(word_t, 9) ASKERS(word_t, 10) ASKERS(word_t, 11) ASKERS(word_t, 12) ASKERS(word_t, 13)
ASKERS(word_t, 14) ASKERS(word_t, 15) ASKERS(word_t, 16)
/* clang-format on */

#define ENTER(name, result, parameters, call)                                                      \
    STRATA_API result pnmpi_enter_##name(parameters)                                               \
    {                                                                                              \
        pnmpi_row_t outer = pnmpi_position;                                                        \
        pnmpi_position = adapter_state.below;                                                      \
        result value = call;                                                                       \
        pnmpi_position = outer;                                                                    \
        return value;                                                                              \
    }

#define AGAIN_AND_ALIAS(id, name, result, words)                                                   \
    STRATA_API result pnmpi_again_##name(PARAMETERS(words))                                        \
    {                                                                                              \
        return ASK(AGAIN, id, result, words);                                                      \
    }                                                                                              \
    STRATA_API __typeof__(X##name##_NewStack) P##name##_NewStack                                   \
        __attribute__((alias("X" #name "_NewStack")));

/* fast_x86_64.S has the two that every call of a tracked tool passes, and needs only this. */
#ifdef PNMPI_ASSEMBLY
#define TRACK(id, name, result, words)                                                             \
    result adapter_unplaced_##name(PARAMETERS(words))                                              \
    {                                                                                              \
        return ASK(ONWARD, id, result, words);                                                     \
    }
#else
#define TRACK(id, name, result, words)                                                             \
    ENTER(name, result, PARAMETERS(words), FORWARD(adapter_wrappers[id], result, words))           \
    STRATA_API result X##name(PARAMETERS(words))                                                   \
    {                                                                                              \
        if (strata_unlikely(pnmpi_position == pnmpi_nowhere))                                      \
            return ASK(ONWARD, id, result, words);                                                 \
        return FORWARD(pnmpi_position[id], result, words);                                         \
    }
#endif

#define CALL(id, name, result, words)                                                              \
    TRACK(id, name, result, words)                                                                 \
    STRATA_API result X##name##_NewStack(int handle FURTHER_PARAMETERS(words))                     \
    {                                                                                              \
        if (strata_unlikely((unsigned)handle >= pnmpi_start_count))                                \
            return ASK(handle < 0 ? ONWARD : handle, id, result, words);                           \
        return FORWARD(pnmpi_starts[handle][id], result, words);                                   \
    }                                                                                              \
    AGAIN_AND_ALIAS(id, name, result, words)

#define PASSAGE(id, name, result, words)                                                           \
    ENTER(name, result, PARAMETERS(words), FORWARD(adapter_wrappers[id], result, words))           \
    STRATA_API result X##name##_NewStack(int handle FURTHER_PARAMETERS(words))                     \
    {                                                                                              \
        return FORWARD(pnmpi_route_passage(adapter_get(), handle, id), result, words);             \
    }                                                                                              \
    STRATA_API result X##name(PARAMETERS(words))                                                   \
    {                                                                                              \
        return X##name##_NewStack(ONWARD FURTHER_WORDS(words));                                    \
    }                                                                                              \
    AGAIN_AND_ALIAS(id, name, result, words)

/* The core calls each receiver itself, so there is nothing to pass on. */
#define PCONTROL(id, name)                                                                         \
    ENTER(name, int, PCONTROL_PARAMETERS, PCONTROL_FORWARD(adapter_wrappers[id]))                  \
    STRATA_API int X##name(int level, ...)                                                         \
    {                                                                                              \
        (void)level;                                                                               \
        return 0;                                                                                  \
    }

#define UNDECLARED(id, name)

#include "pnmpi-calls.def"
