/* The stubs for AArch64. They use x9, x10, x16 and x17 alone, which carry no argument. */
#include "core/entry/stubs.h"

    .hidden stub_heads, stub_gates, stub_helpers, trap_handle

.macro jump_through table, index
    adrp x16, \table + 8 * \index
    ldr x16, [x16, #:lo12:\table + 8 * \index]
    br x16
.endm

/* Leaves the address of this thread's strata_caller in x9. */
.macro find_caller
    adrp x9, :gottprel:strata_caller
    ldr x9, [x9, #:gottprel_lo12:strata_caller]
    mrs x10, tpidr_el0
    add x9, x9, x10
.endm

.macro entry index
    jump_through stub_entries, \index
.endm

.macro mark index, field, value
    find_caller
    mov w10, #\value
    str x30, [x9]
    str w10, [x9, #\field]
    jump_through stub_heads, \index
.endm

.macro gate index, token
    find_caller
    ldr w10, [x9, #12]
    cmp w10, #\token
    b.ne 1f
    mov w10, #\index
    stp w10, wzr, [x9, #8] /* sets the function and clears the token */
    jump_through stub_gates, \index
1:  jump_through stub_helpers, \index
.endm

.macro trap index
    mov w17, #\index
    b trap_common
.endm

.macro move_arguments pair, one, frame
    \pair x0, x1, [\frame, #FRAME_INTEGERS]
    \pair x2, x3, [\frame, #FRAME_INTEGERS + 16]
    \pair x4, x5, [\frame, #FRAME_INTEGERS + 32]
    \pair x6, x7, [\frame, #FRAME_INTEGERS + 48]
    \one x8, [\frame, #FRAME_EXTRA]
    \pair q0, q1, [\frame, #FRAME_VECTORS]
    \pair q2, q3, [\frame, #FRAME_VECTORS + 32]
    \pair q4, q5, [\frame, #FRAME_VECTORS + 64]
    \pair q6, q7, [\frame, #FRAME_VECTORS + 96]
.endm

/* The frame has room for one word, at x29 + 16. */
.macro enter
    .cfi_startproc
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro leave
    mov sp, x29
    ldp x29, x30, [sp], #32
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

    .text
    .balign 4

    .type trap_common, %function
trap_common:
    enter
    sub sp, sp, #FRAME_SIZE
    move_arguments stp, str, sp
    add x9, x29, #32
    mov x10, #FRAME_DEFAULT_WORDS
    stp x9, x10, [sp, #FRAME_STACK]
    str x30, [sp, #FRAME_CALLER]

    mov x0, sp
    mov w1, w17
    bl trap_handle
    mov x16, x0
    move_arguments ldp, ldr, sp
    leave
    cbz x16, 1f
    br x16
1:  ret
    .cfi_endproc
    .size trap_common, . - trap_common

    .globl frame_call
    .hidden frame_call
    .type frame_call, %function
frame_call:
    enter
    str x0, [x29, #16]
    mov x17, x0
    mov x16, x1
    ldp x9, x10, [x17, #FRAME_STACK]
    sub x0, x29, x10, lsl #3
    and sp, x0, #-16
    cbz x10, 2f
1:  subs x10, x10, #1
    ldr x0, [x9, x10, lsl #3]
    str x0, [sp, x10, lsl #3]
    b.ne 1b
2:  move_arguments ldp, ldr, x17
    blr x16
    ldr x17, [x29, #16]
    str x0, [x17, #FRAME_INTEGERS]
    str q0, [x17, #FRAME_VECTORS]
    leave
    ret
    .cfi_endproc
    .size frame_call, . - frame_call

#include "core/entry/stubs_layout.inc"
