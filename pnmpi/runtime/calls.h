/* Describes MPI's functions without mpi.h. Every argument is an integer or a pointer, so a function
 * is known well enough by its number of words.
 *
 * pnmpi-calls.def has a line for each strata_function_id, in order:
 *   CALL(id, name, result, words)
 *   PASSAGE(id, name, result, words)  MPI_Init and its kin, which pass through every stack once
 *   PCONTROL(id, name)
 *   UNDECLARED(id, name)              exported, but in no header */
#ifndef PNMPI_RUNTIME_CALLS_H
#define PNMPI_RUNTIME_CALLS_H

#include <stdint.h>

typedef uintptr_t word_t;

enum {
#define CALL(id, name, ...) FUNCTION_##name = (id),
#define PASSAGE CALL
#define PCONTROL(id, name) CALL(id, name, )
#define UNDECLARED PCONTROL
#include "pnmpi-calls.def"
#undef CALL
#undef PASSAGE
#undef PCONTROL
#undef UNDECLARED
    FUNCTIONS
};

/* NOLINTBEGIN(bugprone-macro-parentheses): these are lists of declarations */
#define WORDS_1(type) type a
#define WORDS_2(type) WORDS_1(type), type b
#define WORDS_3(type) WORDS_2(type), type c
#define WORDS_4(type) WORDS_3(type), type d
#define WORDS_5(type) WORDS_4(type), type e
#define WORDS_6(type) WORDS_5(type), type f
#define WORDS_7(type) WORDS_6(type), type g
#define WORDS_8(type) WORDS_7(type), type h
#define WORDS_9(type) WORDS_8(type), type i
#define WORDS_10(type) WORDS_9(type), type j
#define WORDS_11(type) WORDS_10(type), type k
#define WORDS_12(type) WORDS_11(type), type l
#define WORDS_13(type) WORDS_12(type), type m
#define WORDS_14(type) WORDS_13(type), type n
#define WORDS_15(type) WORDS_14(type), type o
#define WORDS_16(type) WORDS_15(type), type p
/* NOLINTEND(bugprone-macro-parentheses) */

/* WORDS_0 adds a second element to the list that it stands in, which shifts the choice. */
#define WORDS_0(type)
#define NO_WORDS_0 ,
#define THIRD(first, second, third, ...) third
#define CHOOSE(...) THIRD(__VA_ARGS__)
#define IF_NO_WORDS(words, then, otherwise) CHOOSE(NO_WORDS_##words, then, otherwise, )

#define ONLY_VOID(...) void
#define NOTHING(...)
#define AS_THEY_ARE(...) __VA_ARGS__
#define AFTER_COMMA(...) , __VA_ARGS__

#define PARAMETERS(words) IF_NO_WORDS(words, ONLY_VOID, AS_THEY_ARE)(WORDS_##words(word_t))
#define FURTHER_PARAMETERS(words) IF_NO_WORDS(words, NOTHING, AFTER_COMMA)(WORDS_##words(word_t))

/* Calls a strata_function_t with the enclosing function's parameters. */
#define FORWARD(target, result, words) ((result(*)(PARAMETERS(words)))(target))(WORDS_##words())

/* MPI_Pcontrol's arguments, whatever they are: all that registers hold, and 32 words of stack. */
#define EIGHT(type, x)                                                                             \
    type x##0, type x##1, type x##2, type x##3, type x##4, type x##5, type x##6, type x##7
#define PCONTROL_LIST(word, real)                                                                  \
    EIGHT(word, a), EIGHT(real, r), EIGHT(word, b), EIGHT(word, c), EIGHT(word, d), EIGHT(word, e)
#define PCONTROL_PARAMETERS PCONTROL_LIST(word_t, double)
#define PCONTROL_FORWARD(target) ((int (*)(word_t, ...))(target))(PCONTROL_LIST(, ))

#endif
