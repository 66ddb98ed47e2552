/* How `strata prelink` tells the core in a program what it has linked there. */
#ifndef PATCHER_PRELINK_TABLE_H
#define PATCHER_PRELINK_TABLE_H

/* An argument belongs to the stack or layer before it; wrappers and symbols to the layer. */
typedef enum prelink_kind {
    PRELINK_END = 0,
    PRELINK_PLAN,  /* name: the MPI's family; text: the `--with` list; number: the Pcontrol mode */
    PRELINK_STACK, /* name; number: its entry */
    PRELINK_LAYER, /* name; number: its entry; address: its descriptor */
    PRELINK_PCONTROL,  /* the layer hears MPI_Pcontrol */
    PRELINK_ESSENTIAL, /* the layer may not be bypassed */
    PRELINK_ARGUMENT,  /* name; text: its value */
    PRELINK_WRITTEN,   /* text: that value with its quotes */
    PRELINK_WRAPPER,   /* name: the MPI function; address: where it enters the layer */
    PRELINK_SYMBOL,    /* name and address of a global of the layer's */
    PRELINK_SELF,      /* address: where its PnMPI adapter keeps the layer */
    PRELINK_LIBRARY,   /* name and address of a function of the MPI's, or of Open MPI's world */
    PRELINK_EXTENSION, /* address: the descriptor of PnMPI's runtime */
} prelink_kind_t;

/* The table is written as C source, which needs this definition as text. */
#define PRELINK_ROW                                                                                \
    struct prelink_row {                                                                           \
        int kind, number, line;                                                                    \
        const char *file, *name, *text;                                                            \
        void *address;                                                                             \
    }

typedef PRELINK_ROW prelink_row_t;

/* The functions that the program is linked with --wrap for. */
#define PRELINK_WRAPPED(each)                                                                      \
    each(sigaction) each(signal) each(__sysv_signal) each(_exit) each(_Exit) each(write)

extern const prelink_row_t strata_prelink_table[];

#endif
