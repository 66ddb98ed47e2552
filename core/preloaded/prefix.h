/* Where Strata is installed. */
#ifndef CORE_PREFIX_H
#define CORE_PREFIX_H

/* The caller holds the link lock. */
const char *prefix_find(void);

#endif
