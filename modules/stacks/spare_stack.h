/* Gives new threads a stack for signals, without which an overflow ends the process unrecorded. */
#ifndef STACKS_SPARE_STACK_H
#define STACKS_SPARE_STACK_H

void spare_stack_provide(void);

#endif
