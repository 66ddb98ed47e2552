/* Changes where a loaded binary's references lead. */
#ifndef CORE_REBIND_H
#define CORE_REBIND_H

#include "core/loader/image.h"

/* A word that the loader filled with a symbol's address. */
typedef struct slot {
    uintptr_t *place;
    const char *name;
    const ElfW(Sym) * symbol;
    bool variable; /* the binary's own code may have stored something else in it since */
} slot_t;

/* Sets `*target` and returns true to change the slot. */
typedef bool (*rebind_rule_t)(const slot_t *slot, uintptr_t *target, void *context);

/* Offers the rule each slot: those of calls, of the GOT and of initialised data. */
void rebind_slots(const image_t *image, rebind_rule_t rule, void *context);

/* Visits the words of its static variables, where it may have saved an address. */
void rebind_visit_variables(const image_t *image, void (*visitor)(uintptr_t *word, void *context),
                            void *context);

/* Changes the address of one of its definitions for all lookups from now on; 0 withdraws it. */
void rebind_definition(const image_t *image, const ElfW(Sym) * symbol, uintptr_t address);

/* Lifts, or restores, the protection of what is read-only after relocation. */
bool rebind_unlock(const image_t *image);
void rebind_lock(const image_t *image);

#endif
