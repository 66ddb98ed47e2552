/* The services of PnMPI's <datatype.h>, on top of the walk. */
#ifndef DATATYPE_ITERATOR_H
#define DATATYPE_ITERATOR_H

#include <strata/offers.h>

extern const strata_offers_t iterator_offers;

/* Prints the derived types that the program has not freed, in PnMPI's words. */
void iterator_list_leaks(void);

#endif
