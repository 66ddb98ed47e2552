/* Unwinding would cost more than the allocation. So once a wrapper's frame has had one size several
 * times, the return address is read from its top, where x86-64 has it. */
#include "wrappers.h"

#include "debug.h"
#include "frames.h"
#include "heap.h"
#include "site_table.h"
#include "table.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    TRIALS = 8,
    NESTING = 8,
};

typedef struct range {
    uintptr_t start, size;
} range_t;

typedef struct habit {
    _Atomic uint16_t frame_size;
    _Atomic uint8_t trials;
    atomic_bool varies;
} habit_t;

typedef struct step {
    uintptr_t caller, stack;
    bool found, done;
} step_t;

static range_t *ranges;
static size_t range_count;
static habit_t *habits; /* by site */

/* A compiler's copies of a function have suffixes, such as .constprop.0. */
static bool is_listed(const site_table_t *table, const char *name)
{
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < table->wrapper_count; i++)
        if (strncmp(table->wrappers[i], name, length) == 0 && table->wrappers[i][length] == '\0')
            return true;
    return false;
}

static void find_ranges(const binary_t *binary, const site_table_t *table)
{
    Elf *elf = binary->separate != NULL ? binary->separate : binary->code;
    GElf_Shdr header;
    GElf_Sym entry;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &entry) != NULL; i++) {
            const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
            if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && name != NULL && is_listed(table, name) &&
                array_grow(&ranges, range_count, sizeof(range_t)))
                ranges[range_count++] = (range_t){binary->base + entry.st_value, entry.st_size};
        }
    }
}

bool wrappers_open(void)
{
    binary_t *program = binary_at(getauxval(AT_ENTRY));
    if (program == NULL || !debug_lock())
        return false;
    const site_table_t *table = site_table_of(program);
    if (table != NULL && table->wrapper_count > 0)
        find_ranges(program, table);
    debug_trim(program);
    debug_unlock();
    return range_count > 0 && (habits = calloc(1 << SHADOW_SITE_BITS, sizeof(habit_t))) != NULL;
}

static bool is_in_wrapper(uintptr_t caller)
{
    for (size_t i = 0; i < range_count; i++)
        if (caller - 1 - ranges[i].start < ranges[i].size)
            return true;
    return false;
}

static bool climb(const frame_t *frame, void *context)
{
    step_t *step = context;
    if (step->found)
        *step = (step_t){frame->resume, frame->low, true, true};
    step->found |= frame->low == step->stack;
    return !step->done && frame->low <= step->stack;
}

__attribute__((no_sanitize_address)) static uintptr_t word_below(uintptr_t address)
{
    return ((const uintptr_t *)address)[-1];
}

static STRATA_COLD step_t unwind(habit_t *habit, uintptr_t caller, uintptr_t stack)
{
    /* The unwinder may allocate, but not through a wrapper. */
    step_t step = {caller, stack, false, false};
    frames_visit(climb, &step);
    uintptr_t size = step.stack - stack;
    uint16_t earlier = atomic_exchange(&habit->frame_size, (uint16_t)size);
    if (!step.done || size > UINT16_MAX || word_below(step.stack) != step.caller ||
        (earlier != 0 && earlier != size))
        habit->varies = true;
    else
        habit->trials++;
    return step;
}

uintptr_t wrappers_skip(uintptr_t caller, uintptr_t stack)
{
    for (int depth = 0; depth < NESTING && is_in_wrapper(caller); depth++) {
        uint32_t site = heap_site(caller);
        habit_t *habit = &habits[site];
        if (habit->trials >= TRIALS && !habit->varies && site != HEAP_SITE_UNKNOWN) {
            stack += habit->frame_size;
            caller = word_below(stack);
            continue;
        }
        step_t step = unwind(habit, caller, stack);
        if (!step.done)
            break;
        caller = step.caller;
        stack = step.stack;
    }
    return caller;
}
