/* Translates MPI's operators and predefined datatypes for the arithmetic. */
#include "reduction_call.h"

#include "checksum.h"

#include <float.h>
#include <string.h>
#include <sys/param.h>

size_t reduction_limit;

#define OPERATOR(name) [REDUCTION_##name] = {MPI_##name, "MPI_" #name}

static const struct {
    MPI_Op handle;
    const char *name;
} operators[REDUCTION_OPERATORS] = {
    OPERATOR(SUM),  OPERATOR(PROD), OPERATOR(MIN),    OPERATOR(MAX),
    OPERATOR(BAND), OPERATOR(BOR),  OPERATOR(BXOR),   OPERATOR(LAND),
    OPERATOR(LOR),  OPERATOR(LXOR), OPERATOR(MINLOC), OPERATOR(MAXLOC),
};

static number_format_t real_format(const strata_basic_t *basic, int width)
{
    bool quad = width == 16 && basic->significant == width && LDBL_MANT_DIG != 113;
    return (number_format_t){quad ? NUMBER_QUAD : NUMBER_REAL, (unsigned)width};
}

static number_format_t number_format(const strata_basic_t *basic)
{
    unsigned width = (unsigned)basic->size;
    switch (basic->kind) {
    case STRATA_CLASS_SIGNED:
        return (number_format_t){NUMBER_SIGNED, width};
    case STRATA_CLASS_UNSIGNED:
        return (number_format_t){NUMBER_UNSIGNED, width};
    case STRATA_CLASS_LOGICAL:
        return (number_format_t){NUMBER_LOGICAL, width};
    case STRATA_CLASS_FLOATING:
        return real_format(basic, basic->size);
    default:
        return (number_format_t){basic->handle == MPI_BYTE ? NUMBER_BYTE : NUMBER_NONE, width};
    }
}

static element_format_t element_format(const strata_basic_t *basic)
{
    if (basic->kind == STRATA_CLASS_PAIR)
        return (element_format_t){number_format(basic->value), number_format(basic->index), false};
    if (basic->kind != STRATA_CLASS_COMPLEX)
        return (element_format_t){.first = number_format(basic)};
    number_format_t half = real_format(basic, basic->size / 2);
    return (element_format_t){half, half, true};
}

size_t reduction_call_read(MPI_Op op, const strata_type_t *type, MPI_Count count, bool folds,
                           reduction_call_t *call)
{
    reduction_operator_t code = 0;
    while (code < REDUCTION_OPERATORS && operators[code].handle != op)
        code++;
    *call = (reduction_call_t){.elements = type != NULL && count > 0};
    if (type == NULL || count <= 0 || code == REDUCTION_OPERATORS || type->basic == NULL)
        return 0;
    element_format_t format = element_format(type->basic);
    if (!reduction_choose(code, format, &call->arithmetic))
        return 0;

    size_t size = call->arithmetic.element_size;
    call->op_name = operators[code].name;
    call->basic = type->basic;
    call->elements = (size_t)count * ((size_t)type->size / size);
    call->kind = (uint64_t)code << 32 | format.first.class << 24 | format.first.width << 16 |
                 format.second.class << 8 | format.second.width << 1 | format.is_complex;
    return MIN(call->elements,
               reduction_limit / (folds ? MAX(size, call->arithmetic.partial_size) : size));
}

void reduction_call_pack(const reduction_call_t *call, const strata_type_t *type,
                         const void *buffer, size_t elements, void *packed)
{
    size_t bytes = elements * call->arithmetic.element_size;
    if (bytes == 0)
        return;
    strata_walk_t walk = {.type = type, .buffer = buffer, .end = (MPI_Count)bytes};
    if (type->contiguous)
        memcpy(packed, (const void *)((uintptr_t)buffer + (uintptr_t)type->true_lb), bytes);
    else
        checksum.datatypes->pack(&walk, packed, walk.end);
}
