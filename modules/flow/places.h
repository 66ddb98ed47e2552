/* Names this process's addresses as other ranks and the report know them. All needs the lock. */
#ifndef FLOW_PLACES_H
#define FLOW_PLACES_H

#include <strata/record.h>

#pragma GCC visibility push(hidden)

typedef struct spot {
    uint64_t space, at;
} spot_t;

/* The space of this process's private memory. */
extern uint64_t own_space;

void places_open(void);
spot_t places_spot(uintptr_t address);

/* For a trace that has ended in private memory, which may have been mapped anew since. True if the
 * map has been read again, which is ever more seldom. */
bool places_doubt(void);

typedef struct code {
    strata_shared_location_t location;
    bool foreign; /* it is not the MPI's: something has put itself between that and our hook */
} code_t;

code_t places_code(const void *return_address);

#pragma GCC visibility pop

#endif
