/* Knows the operations that compilers use for addresses and bounds. Any other gives no place. */
#include "expression.h"

#include "peek.h"
#include "pushes.h"
#include "units.h"

#include <dwarf.h>

enum {
    STACK_DEPTH = 16
};

typedef struct machine {
    const context_t *context;
    Dwarf_Attribute *attribute;
    uintptr_t stack[STACK_DEPTH];
    int depth;
    place_t place;
} machine_t;

static bool push(machine_t *machine, uintptr_t value)
{
    if (machine->depth == STACK_DEPTH)
        return false;
    machine->stack[machine->depth++] = value;
    return true;
}

static bool push_register(machine_t *machine, Dwarf_Word number, Dwarf_Word offset)
{
    const frame_t *frame = machine->context->frame;
    int pushed = number == PUSHES_REGISTER ? machine->context->pushed : 0;
    return frame != NULL && number < FRAME_REGISTERS && (frame->known >> number & 1) &&
           pushed != PUSHES_UNKNOWN &&
           push(machine, frame->registers[number] + offset + (uintptr_t)pushed);
}

static bool push_indexed(machine_t *machine, const Dwarf_Op *op, bool is_address)
{
    Dwarf_Attribute entry;
    Dwarf_Word value;
    if (dwarf_getlocation_attr(machine->attribute, op, &entry) != 0 ||
        (is_address ? dwarf_formaddr(&entry, &value) : dwarf_formudata(&entry, &value)) != 0)
        return false;
    return push(machine, is_address ? machine->context->base + value : value);
}

static bool read_number(uintptr_t address, Dwarf_Word size, uintptr_t *value)
{
    uint32_t half;
    if (size == sizeof(*value))
        return peek(address, value, size);
    if (size != sizeof(half) || !peek(address, &half, size))
        return false;
    *value = half;
    return true;
}

static bool combine(unsigned atom, uintptr_t *left, uintptr_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return right < 64;
    case DW_OP_shr:
        *left >>= right & 63;
        return right < 64;
    case DW_OP_shra:
        *left = (uintptr_t)((intptr_t)*left >> (right & 63));
        return right < 64;
    default:
        return false;
    }
}

static bool change_top(machine_t *machine, const Dwarf_Op *op)
{
    uintptr_t *top = &machine->stack[machine->depth - 1];
    switch (op->atom) {
    case DW_OP_plus_uconst:
        *top += op->number;
        return true;
    case DW_OP_deref:
    case DW_OP_deref_size:
        machine->place.indirect = true;
        return read_number(*top, op->atom == DW_OP_deref ? sizeof(*top) : op->number, top);
    case DW_OP_stack_value:
        machine->place.kind = PLACE_VALUE;
        return true;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        machine->place.kind = PLACE_THREAD_LOCAL;
        return true;
    default:
        return --machine->depth > 0 && combine(op->atom, top - 1, *top);
    }
}

static bool execute(machine_t *machine, const Dwarf_Op *op)
{
    const context_t *context = machine->context;
    unsigned atom = op->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return push(machine, atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return push(machine, op->number);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return push_register(machine, atom - DW_OP_breg0, op->number);
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
        machine->place.kind = PLACE_VALUE;
        return push_register(machine, atom - DW_OP_reg0, 0);
    }
    switch (atom) {
    case DW_OP_addr:
        return push(machine, context->base + op->number);
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return push_indexed(machine, op, true);
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        return push_indexed(machine, op, false);
    case DW_OP_fbreg:
        return context->has_frame_base && push(machine, context->frame_base + op->number);
    case DW_OP_call_frame_cfa:
        return context->frame != NULL && push(machine, context->frame->high);
    default:
        return machine->depth > 0 && change_top(machine, op);
    }
}

place_t expression_run(const context_t *context, Dwarf_Attribute *attribute, const Dwarf_Op *ops,
                       size_t count)
{
    machine_t machine = {context, attribute, .place.kind = PLACE_MEMORY};
    for (size_t i = 0; i < count; i++)
        if (!execute(&machine, &ops[i]))
            return (place_t){.kind = PLACE_NONE};
    if (machine.depth == 0)
        return (place_t){.kind = PLACE_NONE};
    machine.place.value = machine.stack[machine.depth - 1];
    return machine.place;
}

static place_t run_attribute(Dwarf_Die *die, unsigned name, const context_t *context)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_attr(die, name, &attribute) == NULL ||
        dwarf_getlocation_addr(&attribute, context->pc, &ops, &count, 1) != 1)
        return (place_t){.kind = PLACE_NONE};
    place_t place = expression_run(context, &attribute, ops, count);
    Dwarf_Block single;
    place.listed = dwarf_formblock(&attribute, &single) != 0;
    return place;
}

void expression_find_frame_base(context_t *context, Dwarf_Die *function)
{
    place_t place = run_attribute(function, DW_AT_frame_base, context);
    context->has_frame_base = place.kind != PLACE_NONE;
    context->frame_base = place.value;
}

place_t expression_locate(Dwarf_Die *variable, const context_t *context)
{
    return run_attribute(variable, DW_AT_location, context);
}

static bool read_variable(Dwarf_Die *variable, const context_t *context, int64_t *number)
{
    Dwarf_Die type;
    Dwarf_Word size;
    place_t place = expression_locate(variable, context);
    if (!die_follow(variable, DW_AT_type, &type) || dwarf_aggregate_size(&type, &size) != 0 ||
        (place.kind != PLACE_VALUE &&
         (place.kind != PLACE_MEMORY || !read_number(place.value, size, &place.value))))
        return false;
    *number = size == sizeof(int32_t) ? (int32_t)place.value : (int64_t)place.value;
    return true;
}

bool expression_bound(Dwarf_Die *range, unsigned name, const context_t *context, int64_t *bound)
{
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    Dwarf_Die variable;
    if (dwarf_attr_integrate(range, name, &attribute) == NULL)
        return false;
    if (dwarf_formblock(&attribute, &block) == 0) {
        place_t place = context != NULL ? run_attribute(range, name, context) : (place_t){0};
        *bound = (int64_t)place.value;
        return place.kind != PLACE_NONE;
    }
    if (dwarf_formref_die(&attribute, &variable) != NULL)
        return context != NULL && read_variable(&variable, context, bound);
    /* Compilers write a negative bound in the signed form, or in all 64 bits. */
    Dwarf_Word number;
    if (dwarf_formudata(&attribute, &number) != 0)
        return false;
    *bound = (int64_t)number;
    return true;
}
