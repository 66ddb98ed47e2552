/* How often each basic block has run. The program may call in from anywhere, also from its own
 * malloc or a signal handler, so counting takes no lock and gets its memory from the kernel. */
#ifndef SCALE_BLOCKS_H
#define SCALE_BLOCKS_H

#include <strata/record.h>

bool blocks_open(void);

/* Says where a binary lies. Blocks outside all of these are not saved. */
void blocks_add_binary(uintptr_t start, uintptr_t end);

/* Both count the block that calls them. The second goes on to the program's own function. */
void blocks_count(void);
void blocks_count_then(void (*original)(void));

/* The same, through `blocks_original`. */
void blocks_count_hooked(void);
extern strata_function_t blocks_original;

void blocks_save(strata_record_t *record);

#endif
