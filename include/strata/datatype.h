/* The service of the provider `datatype`: the layout of every datatype, computed from the arguments
 * of its constructors, and a walk over the data that it selects. All of it is thread-safe. */
#ifndef STRATA_DATATYPE_H
#define STRATA_DATATYPE_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

/* ---- Basic types ---- */

typedef enum strata_class {
    STRATA_CLASS_BYTE =
        0, /* MPI_BYTE, MPI_PACKED, and predefined types that Strata does not know */
    STRATA_CLASS_CHARACTER, /* MPI_CHAR, MPI_WCHAR and MPI_CHARACTER */
    STRATA_CLASS_SIGNED,
    STRATA_CLASS_UNSIGNED,
    STRATA_CLASS_FLOATING,
    STRATA_CLASS_COMPLEX, /* two floating halves */
    STRATA_CLASS_LOGICAL,
    STRATA_CLASS_PAIR, /* for MPI_MINLOC and MPI_MAXLOC; a walk gives its two members instead */
} strata_class_t;

/* A predefined type, or one from MPI_Type_create_f90_*. It lives until exit. */
typedef struct strata_basic {
    const char *name;
    MPI_Datatype handle;
    strata_class_t kind;
    bool fortran;
    int size;   /* without the gaps of a pair */
    int extent; /* with them */

    /* The leading bytes of a number, or of each half of a complex one, that hold its value. Only
     * the x87's long double has fewer (10) than it fills. 0 for a pair. */
    int significant;

    const struct strata_basic *value, *index; /* of a pair */
    int index_offset;
} strata_basic_t;

enum {
    STRATA_BASIC_NUMBERS = 128
};

/* ---- Layouts ---- */

/* It never changes. It lives until the program frees its handle, or longer if it is held. */
typedef struct strata_type {
    MPI_Count size;
    MPI_Aint lb, extent;
    MPI_Aint true_lb, true_extent;
    MPI_Count elements;          /* of basic types; a pair has two */
    const strata_basic_t *basic; /* that all its data has, a pair too; NULL if mixed or empty */
    bool predefined;             /* it lives until exit, and need not be held */
    bool dense;                  /* one item is `size` adjacent bytes at true_lb, in their order */
    bool contiguous;             /* and so is any number of items */
    bool padded;                 /* some of its numbers have bytes that are not significant */

    /* The library gives another size or other bounds for it, or for a type that it is made of. The
     * program may have sized its buffers by those, so a walk may leave them. */
    bool disputed;

    /* Some of its displacements were given in bytes, one by one. They may be differences of
     * addresses, so that one item lies in several variables. */
    bool by_address;
} strata_type_t;

typedef enum strata_type_state {
    STRATA_TYPE_UNKNOWN = 0, /* null, no handle at all, or made where the provider cannot see */
    STRATA_TYPE_FREED,
    STRATA_TYPE_UNCOMMITTED,
    STRATA_TYPE_COMMITTED, /* or predefined */
} strata_type_state_t;

/* Whether `count` items at `buffer` are one piece of memory. If so, `*start` is its first byte. */
static inline bool strata_type_span(const strata_type_t *type, const void *buffer, MPI_Count count,
                                    char **start)
{
    *start = (char *)((uintptr_t)buffer + (uintptr_t)type->true_lb);
    return type->contiguous || (type->dense && count <= 1);
}

/* ---- Walks ---- */

/* `blocks` pieces of `bytes` bytes each, `stride` apart, which follow one another in the message.
 */
typedef struct strata_run {
    char *address;
    MPI_Count bytes;
    MPI_Count blocks;
    MPI_Aint stride;  /* may be 0 or negative */
    MPI_Count offset; /* of its first byte in the message */
    const strata_basic_t
        *basic; /* a piece has bytes / basic->size; NULL unless the walk is typed */
} strata_run_t;

/* A walk owns nothing: copy it or drop it at will. Set `offset` to go anywhere in the message, and
 * lower `end` to stop early, as for a short message. Either may cut a number in two. */
typedef struct strata_walk {
    const strata_type_t *type;
    const void *buffer; /* may be MPI_BOTTOM */
    MPI_Count offset, end;
    bool typed; /* a run has one basic type; otherwise runs are as long as can be */
} strata_walk_t;

static inline strata_walk_t strata_walk(const strata_type_t *type, const void *buffer,
                                        MPI_Count count, bool typed)
{
    strata_walk_t walk = {type, buffer, 0, count * type->size, typed};
    return walk;
}

typedef struct strata_datatypes {
    /* What the provider has seen of a handle. It takes any value, and calls no MPI function. */
    strata_type_state_t (*state)(MPI_Datatype handle);

    /* The layout of a committed type, or NULL: then pass the call on, for the library to judge. It
     * takes any value, so it may be called before the library has seen the handle. */
    const strata_type_t *(*find)(MPI_Datatype handle);

    /* The same for a handle that is known to be valid, because the library has accepted it. It need
     * not be committed, nor have been seen. NULL for the null handle, or without memory. */
    const strata_type_t *(*learn)(MPI_Datatype handle);

    /* Hold a layout before the call goes down if you need it afterwards. Both ignore NULL. */
    void (*hold)(const strata_type_t *type);
    void (*release)(const strata_type_t *type);

    /* Gives the walk's next runs, at most `capacity`, and moves past them. 0 at the end. It reads
     * no data and allocates nothing. Each call finds its place anew, so ask for dozens at once. */
    size_t (*next)(strata_walk_t *walk, strata_run_t *runs, size_t capacity);

    /* Copy the walk's next bytes, at most `bytes`, and move past them. They return how many. */
    MPI_Count (*pack)(strata_walk_t *walk, void *to, MPI_Count bytes);
    MPI_Count (*unpack)(strata_walk_t *walk, const void *from, MPI_Count bytes);

    /* The offset in the message of the byte at `address`, if the rest of the walk has it, else -1.
     * The other way round is the first run of a walk that is set to the offset. */
    MPI_Count (*offset_of)(const strata_walk_t *walk, const void *address);

    /* The type signature as a tree: one item of a type is its parts in order, each `*count` items
     * of the type that is returned. NULL past the last part; a basic type has none, a pair two. */
    const strata_type_t *(*part)(const strata_type_t *type, size_t index, MPI_Count *count);

    /* The basic types that mpi.h names, without pairs, have numbers that are equal in all processes
     * and below STRATA_BASIC_NUMBERS. Others have -1. `numbered` gives NULL for an unused number.
     */
    int (*number_of)(const strata_basic_t *basic);
    const strata_basic_t *(*numbered)(int number);

    /* Where a part's first item lies within an item of the type, and the step between its items. */
    void (*part_place)(const strata_type_t *type, size_t index, MPI_Aint *displacement,
                       MPI_Aint *stride);
} strata_datatypes_t;

#define STRATA_DATATYPES_SIGNATURE "strata_datatypes_t 1"

static inline strata_status_t strata_datatypes_subscribe(strata_instance_t *self,
                                                         const strata_datatypes_t **service)
{
    return strata_service_subscribe(self, "datatype", STRATA_DATATYPES_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
