/* Steps from frame to frame, and searches for a frame pointer that no callee has saved. */
#include "unwind.h"

#include "frame_rules.h"

#include <strata/clock.h>
#include <string.h>

enum {
    REMEMBERED_ROWS = 16, /* make recursion quick */
    SEARCH_BYTES = 8 << 20,
    TRIAL_DEPTH = 64,
    PATIENCE_MS = 200,
    STEPS_PER_LOOK = 1024, /* at the clock */
};

typedef enum step {
    STEP_DONE,
    STEP_END,
    STEP_FAILED,
    STEP_NEEDS_REGISTER,
} step_t;

typedef struct recipe {
    uintptr_t address;
    frame_entry_t entry;
    row_t row;
} recipe_t;

static recipe_t recipes[REMEMBERED_ROWS];
static size_t recipes_made;
static uint64_t deadline;

static uintptr_t address_of(const registers_t *registers)
{
    return registers->pc - registers->returned;
}

/* Valid until the next call. */
static const recipe_t *recipe_for(uintptr_t address)
{
    for (size_t i = 0; i < recipes_made && i < REMEMBERED_ROWS; i++)
        if (recipes[i].address == address && address != 0)
            return &recipes[i];
    recipe_t *recipe = &recipes[recipes_made++ % REMEMBERED_ROWS];
    bool found = frame_table_find(address, &recipe->entry) &&
                 recipe->entry.return_register < REGISTER_COUNT &&
                 frame_rules_at(&recipe->entry, address, &recipe->row);
    recipe->address = found ? address : 0;
    return found ? recipe : NULL;
}

static bool recover(const rule_t *rule, unsigned number, const registers_t *registers,
                    uintptr_t frame, uintptr_t *value)
{
    uint64_t source = rule->kind == RULE_SAME ? number : (uint64_t)rule->value;
    switch (rule->kind) {
    case RULE_SAME:
    case RULE_IN_REGISTER:
        *value = registers_know(registers, source) ? registers->values[source] : 0;
        return registers_know(registers, source);
    case RULE_AT_OFFSET:
        return memory_read_stack(value, frame + source);
    case RULE_IS_OFFSET:
        *value = frame + source;
        return true;
    case RULE_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        return frame_rules_evaluate(source, registers, frame, value) &&
               (rule->kind == RULE_IS_EXPRESSION || memory_read_stack(value, *value));
    default:
        return false;
    }
}

static step_t step(registers_t *registers)
{
    static registers_t caller;
    const recipe_t *recipe = recipe_for(address_of(registers));
    if (recipe == NULL)
        return machine_step_blindly(registers) ? STEP_DONE : STEP_FAILED;
    const row_t *row = &recipe->row;
    uint64_t link = recipe->entry.return_register;
    if (row->rules[link].kind == RULE_UNDEFINED)
        return STEP_END;

    uintptr_t frame;
    if (row->expression == 0 && registers_know(registers, row->base))
        frame = registers->values[row->base] + (uintptr_t)row->offset;
    else if (row->expression == 0 || !frame_rules_evaluate(row->expression, registers, 0, &frame))
        return registers_know(registers, REGISTER_FP) ? STEP_FAILED : STEP_NEEDS_REGISTER;
    /* Only a signal leads to another stack. */
    if (frame < registers->values[REGISTER_SP] + registers->returned && !recipe->entry.is_signal)
        return STEP_FAILED;

    caller.known = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        uintptr_t value;
        if (recover(&row->rules[i], i, registers, frame, &value))
            registers_set(&caller, i, value);
    }
    if (!registers_know(&caller, link))
        return STEP_FAILED;
    caller.pc = machine_return_address(caller.values[link]);
    caller.returned = !recipe->entry.is_signal;
    registers_set(&caller, REGISTER_SP, frame);
    *registers = caller;
    return STEP_DONE;
}

/* A frame pointer that is a leftover of earlier calls soon leads into nonsense. */
static bool leads_on(const registers_t *registers, uintptr_t fp)
{
    static registers_t trial;
    trial = *registers;
    registers_set(&trial, REGISTER_FP, fp);
    step_t result = STEP_DONE;
    for (int depth = 0; depth < TRIAL_DEPTH && result == STEP_DONE; depth++)
        result = step(&trial);
    return result != STEP_FAILED;
}

/* The return address lies just above where the frame pointer points. The prologue says where that
 * is, unless the function has made more room since. Then a call of this very function is the best
 * sign, and one through a register the next best. */
static bool find_frame_pointer(registers_t *registers, uintptr_t function)
{
    uintptr_t least = registers->values[REGISTER_SP] + machine_frame_size(function);
    uintptr_t found = 0, word;
    for (uintptr_t fp = least; fp - least < SEARCH_BYTES; fp += sizeof(word)) {
        if (!memory_read_stack(&word, fp + sizeof(word)) ||
            (fp / sizeof(word) % STEPS_PER_LOOK == 0 && strata_now_ms() > deadline))
            break;
        if (!machine_may_return_to(word))
            continue;
        uintptr_t callee = machine_callee(word);
        bool sure = fp == least || callee == function;
        if ((sure || (callee == 0 && found == 0)) && memory_binary(word) != NULL &&
            leads_on(registers, fp)) {
            found = fp;
            if (sure)
                break;
        }
    }
    if (found != 0)
        registers_set(registers, REGISTER_FP, found);
    return found != 0;
}

static void keep(raw_stack_t *stack, raw_frame_t frame)
{
    size_t depth = stack->count++;
    stack->frames[depth < UNWIND_INNER ? depth
                                       : UNWIND_INNER + (depth - UNWIND_INNER) % UNWIND_OUTER] =
        frame;
}

/* The outer frames were kept in a ring. */
static void close_gap(raw_stack_t *stack)
{
    static raw_frame_t ring[UNWIND_OUTER];
    if (stack->count <= UNWIND_INNER + UNWIND_OUTER)
        return;
    raw_frame_t *outer = &stack->frames[UNWIND_INNER];
    memcpy(ring, outer, sizeof(ring));
    *outer++ = (raw_frame_t){0};
    for (size_t i = 0; i < UNWIND_OUTER; i++)
        outer[i] = ring[(stack->count - UNWIND_INNER + i) % UNWIND_OUTER];
    stack->count = stack->whole ? UNWIND_INNER + 1 + UNWIND_OUTER : UNWIND_INNER;
}

void unwind(const registers_t *innermost, raw_stack_t *stack)
{
    static registers_t registers;
    registers = *innermost;
    recipes_made = stack->count = 0;
    deadline = strata_now_ms() + PATIENCE_MS;
    step_t result = registers_know(&registers, REGISTER_SP) ? STEP_DONE : STEP_FAILED;
    while (result == STEP_DONE &&
           (stack->count % STEPS_PER_LOOK != 0 || strata_now_ms() <= deadline)) {
        uintptr_t address = address_of(&registers);
        const recipe_t *recipe = recipe_for(address);
        uintptr_t function = recipe != NULL ? recipe->entry.code.start : 0;
        /* Garbage that happens to point into a binary must not become a line. */
        if (registers.returned && (recipe == NULL || !recipe->entry.is_signal) &&
            !machine_may_return_to(registers.pc))
            break;
        keep(stack,
             (raw_frame_t){address, function, registers.values[REGISTER_SP], !registers.returned});
        result = step(&registers);
        if (result == STEP_NEEDS_REGISTER && find_frame_pointer(&registers, function))
            result = step(&registers);
    }
    stack->whole = result == STEP_END;
    close_gap(stack);
}
