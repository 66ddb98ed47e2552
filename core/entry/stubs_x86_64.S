/* The stubs for x86-64. They use r10 and r11 alone, which carry no argument. */
#include "core/entry/stubs.h"

    .hidden stub_heads, stub_gates, stub_helpers, trap_handle

.macro entry index
    jmp *stub_entries + 8 * \index(%rip)
.endm

.macro mark index, field, value
    mov strata_caller@gottpoff(%rip), %r10
    mov (%rsp), %r11
    mov %r11, %fs:(%r10)
    movl $\value, %fs:\field(%r10)
    jmp *stub_heads + 8 * \index(%rip)
.endm

.macro gate index, token
    mov strata_caller@gottpoff(%rip), %r10
    cmpl $\token, %fs:12(%r10)
    jne 1f
    movq $\index, %fs:8(%r10) /* sets the function and clears the token */
    jmp *stub_gates + 8 * \index(%rip)
1:  jmp *stub_helpers + 8 * \index(%rip)
.endm

.macro trap index
    mov $\index, %r11d
    jmp trap_common
.endm

.macro load_arguments frame
    mov FRAME_INTEGERS + 0(\frame), %rdi
    mov FRAME_INTEGERS + 8(\frame), %rsi
    mov FRAME_INTEGERS + 16(\frame), %rdx
    mov FRAME_INTEGERS + 24(\frame), %rcx
    mov FRAME_INTEGERS + 32(\frame), %r8
    mov FRAME_INTEGERS + 40(\frame), %r9
    mov FRAME_EXTRA(\frame), %rax
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups FRAME_VECTORS + 16 * \n(\frame), %xmm\n
    .endr
.endm

    .text

    .type trap_common, @function
trap_common:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $FRAME_SIZE, %rsp
    and $-16, %rsp
    mov %rdi, FRAME_INTEGERS + 0(%rsp)
    mov %rsi, FRAME_INTEGERS + 8(%rsp)
    mov %rdx, FRAME_INTEGERS + 16(%rsp)
    mov %rcx, FRAME_INTEGERS + 24(%rsp)
    mov %r8, FRAME_INTEGERS + 32(%rsp)
    mov %r9, FRAME_INTEGERS + 40(%rsp)
    mov %rax, FRAME_EXTRA(%rsp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, FRAME_VECTORS + 16 * \n(%rsp)
    .endr
    lea 16(%rbp), %rax
    mov %rax, FRAME_STACK(%rsp)
    movq $FRAME_DEFAULT_WORDS, FRAME_STACK_WORDS(%rsp)
    mov 8(%rbp), %rax
    mov %rax, FRAME_CALLER(%rsp)

    mov %rsp, %rdi
    mov %r11d, %esi
    call trap_handle
    mov %rax, %r11
    load_arguments %rsp
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    test %r11, %r11
    jz 1f
    jmp *%r11
1:  mov %rdi, %rax
    ret
    .cfi_endproc
    .size trap_common, . - trap_common

    .globl frame_call
    .hidden frame_call
    .type frame_call, @function
frame_call:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rdi
    mov %rdi, %r10
    mov %rsi, %r11
    mov FRAME_STACK_WORDS(%r10), %rcx
    lea (, %rcx, 8), %rax
    sub %rax, %rsp
    and $-16, %rsp
    mov FRAME_STACK(%r10), %rsi
    mov %rsp, %rdi
    rep movsq
    load_arguments %r10
    call *%r11
    mov -8(%rbp), %r10
    mov %rax, FRAME_INTEGERS(%r10)
    movups %xmm0, FRAME_VECTORS(%r10)
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size frame_call, . - frame_call

#include "core/entry/stubs_layout.inc"
