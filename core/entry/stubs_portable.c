/* The stubs in C, for a 64-bit machine that has none in assembly.
 *
 * Every argument of an MPI function is an integer or a pointer, and so takes one word. A stub takes
 * more words than any function has and passes them all on, and for MPI_Pcontrol's sake eight
 * doubles too. Each function's stubs only note its number and jump to code that all share. That
 * code returns a word, and the clocks, which return a double, have code of their own. */
#include "core/entry/stubs.h"

#include <strata/chain.h>
#include <string.h>

typedef uintptr_t word_t;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarations */
#define EIGHT(type, x)                                                                             \
    type x##0, type x##1, type x##2, type x##3, type x##4, type x##5, type x##6, type x##7
#define PARAMETERS EIGHT(word_t, a), EIGHT(word_t, b), EIGHT(word_t, c), EIGHT(double, d)
#define ARGUMENTS EIGHT(, a), EIGHT(, b), EIGHT(, c), EIGHT(, d)

enum {
    WORDS = 24
};

const bool stubs_jump = false;

typedef enum stub_kind {
    ENTRY,
    MARK,
    GATE,
    TRAP,
} stub_kind_t;

/* What a stub tells the shared code. */
static STRATA_THREAD_LOCAL struct {
    stub_kind_t kind;
    int function;
    const void *caller; /* of the entry point */
} current;

/* Where the current stub leads, if it is no trap. */
static strata_function_t next_of_stub(void)
{
    int function = current.function;
    if (current.kind == ENTRY)
        return stub_entries[function];
    if (current.kind == MARK) {
        strata_caller.address = current.caller;
        if (function < C_FUNCTIONS)
            strata_caller.function = function;
        else
            strata_caller.binding = function_token(function);
        return stub_heads[function];
    }
    if (strata_caller.binding != function_token(function))
        return stub_helpers[function];
    strata_caller.binding = 0;
    strata_caller.function = function;
    return stub_gates[function];
}

/* A frame's `extra` says that the call returns a double. */
static __attribute__((noinline)) strata_function_t trap(frame_t *frame, bool real, PARAMETERS)
{
    const word_t words[WORDS] = {EIGHT(, a), EIGHT(, b), EIGHT(, c)};
    const double reals[FRAME_VECTOR_REGISTERS] = {EIGHT(, d)};
    *frame = (frame_t){.extra = real,
                       .stack = words + FRAME_INTEGER_REGISTERS,
                       .stack_words = WORDS - FRAME_INTEGER_REGISTERS,
                       .caller = current.caller};
    memcpy(frame->integers, words, FRAME_INTEGER_REGISTERS * sizeof(word_t));
    for (size_t i = 0; i < FRAME_VECTOR_REGISTERS; i++)
        memcpy(frame->vectors[i], &reals[i], sizeof(double));
    strata_function_t target = trap_handle(frame, current.function);
    frame->stack = NULL;
    return target;
}

static __attribute__((noinline)) word_t shared_word_t(PARAMETERS)
{
    frame_t frame;
    bool trapped = current.kind == TRAP;
    strata_function_t next = trapped ? trap(&frame, false, ARGUMENTS) : next_of_stub();
    return trapped && next == NULL ? frame.integers[0] : ((word_t(*)(PARAMETERS))next)(ARGUMENTS);
}

static __attribute__((noinline)) double shared_double(PARAMETERS)
{
    frame_t frame;
    double result;
    bool trapped = current.kind == TRAP;
    strata_function_t next = trapped ? trap(&frame, true, ARGUMENTS) : next_of_stub();
    if (!trapped || next != NULL)
        return ((double (*)(void))next)();
    memcpy(&result, frame.vectors[0], sizeof(result));
    return result;
}

void frame_call(frame_t *frame, strata_function_t target)
{
    word_t w[WORDS] = {0};
    double d[FRAME_VECTOR_REGISTERS];
    if (frame->extra == true) {
        d[0] = ((double (*)(void))target)();
        memcpy(frame->vectors[0], d, sizeof(*d));
        return;
    }
    for (size_t i = 0; i < WORDS && i < FRAME_INTEGER_REGISTERS + frame->stack_words; i++)
        w[i] = frame_argument(frame, i);
    for (size_t i = 0; i < FRAME_VECTOR_REGISTERS; i++)
        memcpy(&d[i], frame->vectors[i], sizeof(*d));
    frame->integers[0] = ((word_t(*)(word_t, ...))target)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], d[0], d[1], d[2],
        d[3], d[4], d[5], d[6], d[7]);
}

/* RESULT(name) is double for the names listed here, and else word_t. */
#define CLOCK_MPI_Wtime , double
#define CLOCK_MPI_Wtick , double
#define CLOCK_mpi_wtime_ , double
#define CLOCK_mpi_wtick_ , double
#define CLOCK_mpi_wtime_f08_ , double
#define CLOCK_mpi_wtick_f08_ , double
#define SECOND(first, second, ...) second
#define CHOOSE(...) SECOND(__VA_ARGS__)
#define RESULT(name) CHOOSE(CLOCK_##name, word_t, )

#define STUB_OF(type, stub, stub_kind, index)                                                      \
    type stub(PARAMETERS)                                                                          \
    {                                                                                              \
        current.kind = stub_kind;                                                                  \
        current.function = index;                                                                  \
        if ((stub_kind) == ENTRY || (index) == TRAP_DLSYM)                                         \
            current.caller = __builtin_return_address(0);                                          \
        return shared_##type(ARGUMENTS);                                                           \
    }
#define STUB(type, stub, stub_kind, index) STUB_OF(type, stub, stub_kind, index)

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared */
#define FORTRAN_FUNCTION(index, name, token)                                                       \
    static STUB(RESULT(name), entry_##name, ENTRY, index) STRATA_API __typeof__(entry_##name) name \
        __attribute__((alias("entry_" #name)));                                                    \
    static STUB(RESULT(name), mark_##name, MARK, index) static STUB(RESULT(name), trap_##name,     \
                                                                    TRAP, index)
/* NOLINTEND(bugprone-macro-parentheses) */
#define C_FUNCTION(index, name, token)                                                             \
    FORTRAN_FUNCTION(index, name, token) STUB(RESULT(name), strata_gate_##name, GATE, index)
#include "functions.def"
#undef C_FUNCTION
#undef FORTRAN_FUNCTION

static STUB(word_t, trap_dlsym, TRAP, TRAP_DLSYM)

#define FORTRAN_FUNCTION C_FUNCTION
#define C_FUNCTION(index, name, token) (strata_function_t) trap_##name,
    strata_function_t stub_entries[FUNCTIONS] = {
#include "functions.def"
};
static const strata_function_t traps[] = {
#include "functions.def"
    (strata_function_t)trap_dlsym};
#undef C_FUNCTION

#define C_FUNCTION(index, name, token)                                                             \
    {(strata_function_t)entry_##name, (strata_function_t)mark_##name},
static const strata_function_t entries_and_marks[][2] = {
#include "functions.def"
};
#undef C_FUNCTION
#undef FORTRAN_FUNCTION

#define FORTRAN_FUNCTION(index, name, token)
#define C_FUNCTION(index, name, token) (strata_function_t) strata_gate_##name,
static const strata_function_t gates[] = {
#include "functions.def"
};

strata_function_t stub_entry(int function)
{
    return entries_and_marks[function][0];
}

strata_function_t stub_mark(int function)
{
    return entries_and_marks[function][1];
}

strata_function_t stub_gate(int function)
{
    return gates[function];
}

strata_function_t stub_trap(int function)
{
    return traps[function];
}
