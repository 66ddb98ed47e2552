/* The program's calls of these functions come here by the linker's --wrap, so that the core can
 * hook them. A wrapper of the program's own wins. */
#include "core/chain/assemble.h"
#include "patcher/prelink_table.h"

#include <string.h>

typedef uintptr_t word_t;

#define WRAPPER(name)                                                                              \
    word_t __real_##name(word_t, word_t, word_t);                                                  \
    static word_t (*hook_##name)(word_t, word_t, word_t) = __real_##name;                          \
    __attribute__((weak)) word_t __wrap_##name(word_t a, word_t b, word_t c)                       \
    {                                                                                              \
        return hook_##name(a, b, c);                                                               \
    }

PRELINK_WRAPPED(WRAPPER)

#define CONNECT(name)                                                                              \
    if (strcmp(symbol, #name) == 0) {                                                              \
        *original = (strata_function_t)__real_##name;                                              \
        hook_##name = (__typeof__(hook_##name))replacement;                                        \
    }

void assemble_hook(const char *symbol, unsigned owners, strata_function_t replacement,
                   strata_function_t *original)
{
    (void)owners;
    PRELINK_WRAPPED(CONNECT)
}
