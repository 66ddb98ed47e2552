/* The row of a thread that has no position. XMPI_X leaves in r11 where to go in that case. */
    .text
    .type back_to_adapter, @function
back_to_adapter:
    .cfi_startproc
    jmp *%r11
    .cfi_endproc
    .size back_to_adapter, . - back_to_adapter

    .section .data.rel.ro, "aw"
    .balign 8
    .globl pnmpi_nowhere
    .type pnmpi_nowhere, @object
pnmpi_nowhere:
#define CALL(...) .quad back_to_adapter
#define PASSAGE CALL
#define PCONTROL CALL
#define UNDECLARED CALL
#include "pnmpi-calls.def"
    .size pnmpi_nowhere, . - pnmpi_nowhere

    .section .note.GNU-stack, "", @progbits
