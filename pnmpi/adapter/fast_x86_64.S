/* pnmpi_enter_MPI_X in 8 instructions and XMPI_X in 4; a compiler needs half as many again.
 * forwarders.c says in C what they do. Each has its own section, which a static link may drop. */
    .hidden adapter_state, adapter_wrappers

.macro begin name
    .section .text.\name, "ax", @progbits
    .p2align 4
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro track id, name, words
    .set stacked, 0
    .if \words > 6
    .set stacked, \words - 6
    .endif
    .set padding, stacked & 1

    begin pnmpi_enter_\name
    mov pnmpi_position@gottpoff(%rip), %rax
    .rept 1 + padding
    pushq %fs:(%rax)
    .cfi_adjust_cfa_offset 8
    .endr
    mov adapter_state(%rip), %r11
    mov %r11, %fs:(%rax)
    .rept stacked
    pushq 8 * (1 + padding + stacked)(%rsp)
    .cfi_adjust_cfa_offset 8
    .endr
    call *adapter_wrappers + 8 * \id(%rip)
    .if stacked
    add $8 * (stacked + padding), %rsp
    .cfi_adjust_cfa_offset -8 * (stacked + padding)
    .endif
    mov pnmpi_position@gottpoff(%rip), %rcx
    popq %fs:(%rcx)
    .cfi_adjust_cfa_offset -8
    ret
    end pnmpi_enter_\name

    begin X\name
    mov pnmpi_position@gottpoff(%rip), %rax
    lea adapter_unplaced_\name(%rip), %r11 /* where pnmpi_nowhere leads */
    mov %fs:(%rax), %rax
    jmp *8 * \id(%rax)
    end X\name
.endm

#define CALL(id, name, result, words) track id, name, words
#define PASSAGE(...)
#define PCONTROL(...)
#define UNDECLARED(...)
#include "pnmpi-calls.def"

    .section .note.GNU-stack, "", @progbits
