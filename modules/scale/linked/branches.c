/* libstrata-branches.a: the function that -fsanitize-coverage=trace-pc calls in every block. It
 * does nothing until the module `scale` fills in the pointer, and needs no other part of Strata. */
#include "note.h"

#include <strata/base.h>

__attribute__((visibility("hidden"), used)) void (*strata_branch_counter)(void);

__asm__(".pushsection .note.strata-branches, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, 1\n"
        "1: .asciz \"" BRANCHES_NOTE_OWNER "\"\n"
        "2: .balign 4\n"
        ".long strata_branch_counter - .\n"
        ".popsection");

/* The call must be a jump, so that the counter sees the block's return address. */
STRATA_API void __sanitizer_cov_trace_pc(void)
{
    void (*counter)(void) = __atomic_load_n(&strata_branch_counter, __ATOMIC_RELAXED);
    if (counter != NULL)
        counter();
}
