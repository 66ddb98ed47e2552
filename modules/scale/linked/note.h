/* How the module finds libstrata-branches.a in a binary, even a stripped or static one: by an ELF
 * note that holds the 32-bit distance from its own data to a function pointer. */
#ifndef SCALE_LINKED_NOTE_H
#define SCALE_LINKED_NOTE_H

#define BRANCHES_NOTE_OWNER "StrataBranch"
#define BRANCHES_FUNCTION "__sanitizer_cov_trace_pc"

#endif
