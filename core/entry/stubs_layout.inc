/* Lays the stubs out, from the macros that a processor's file defines. */

/* Starts the stub numbered `index` of an array. The assembler refuses one that grew too long. */
.macro place array, size, index
    .org \array + \size * \index
.endm

.macro named name
    .globl \name
    .hidden \name
\name:
.endm

.macro array_begin name
    .balign 64
    named \name
    .cfi_startproc
.endm

.macro exported name, index
    place stub_entry_code, STUB_ENTRY_SIZE, \index
    .globl \name
    .type \name, %function
\name:
    entry \index
    .size \name, . - \name
.endm

    .text

    array_begin stub_entry_code
#define C_FUNCTION(index, name, token) exported name, index
#define FORTRAN_FUNCTION C_FUNCTION
#include "functions.def"
#undef C_FUNCTION
#undef FORTRAN_FUNCTION
    .cfi_endproc

    array_begin stub_mark_code
#define C_FUNCTION(index, name, token) place stub_mark_code, STUB_MARK_SIZE, index; mark index, 8, index
#define FORTRAN_FUNCTION(index, name, token) place stub_mark_code, STUB_MARK_SIZE, index; mark index, 12, token
#include "functions.def"
#undef C_FUNCTION
#undef FORTRAN_FUNCTION
    .cfi_endproc

    .set functions, 0
    array_begin stub_gate_code
#define C_FUNCTION(index, name, token) place stub_gate_code, STUB_GATE_SIZE, index; named strata_gate_##name; gate index, token; .set functions, index + 1
#define FORTRAN_FUNCTION(index, name, token) .set functions, index + 1
#include "functions.def"
    .cfi_endproc

    array_begin stub_trap_code
    .set number, 0
    .rept functions + 1
    place stub_trap_code, STUB_TRAP_SIZE, number
    trap number
    .set number, number + 1
    .endr
    .cfi_endproc

    .data
    .balign 64
    .globl stub_entries
    .hidden stub_entries
    .type stub_entries, %object
stub_entries:
    .set number, 0
    .rept functions
    .quad stub_trap_code + STUB_TRAP_SIZE * number
    .set number, number + 1
    .endr
    .size stub_entries, . - stub_entries

    .section .note.GNU-stack, "", %progbits
