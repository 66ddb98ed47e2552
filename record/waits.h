/* The constants of the section `hang`, which docs/hang.md describes. */
#ifndef RECORD_WAITS_H
#define RECORD_WAITS_H

enum {
    WAITS_VERSION = 1,
    WAITS_TAG_CLASSES = 16, /* messages are counted by their tag modulo this */
    WAITS_HISTORY = 8,      /* collectives remembered per communicator */
    WAITS_EPISODES = 8,     /* stalls that are kept whole */
};

/* Of the section. */
enum {
    WAITS_STILL = 1 << 0,    /* no process of the node has moved for hang.after */
    WAITS_DECLARED = 1 << 1, /* nor has any other */
    WAITS_ENDED = 1 << 2,    /* the watchdog has ended the process */
    WAITS_FINISHED = 1 << 3, /* it has left MPI_Finalize */
    WAITS_STEADY = 1 << 4,   /* it has made no call since well before the picture, but to poll */
    WAITS_SAMPLED = 1 << 5,  /* its stack samples are as recent */
    WAITS_ALONE = 1 << 6,    /* no thread but those in the picture may call MPI */
};

/* A picture is a series of rows, each starting with one of these. */
typedef enum waits_row {
    WAITS_ROW_THREAD = 1,
    WAITS_ROW_NEED,
    WAITS_ROW_CONTEXT,
    WAITS_ROW_CHANNEL,
    WAITS_ROW_END,
} waits_row_t;

/* What a thread does about the needs that follow its row. */
typedef enum waits_stance {
    WAITS_OUTSIDE, /* nothing: the call is its latest */
    WAITS_FOR_ALL,
    WAITS_FOR_ANY,
    WAITS_POLLING,
    WAITS_STARTING,
    WAITS_FINALIZING,
    WAITS_PENDING, /* no thread: the operations that none waits for */
    WAITS_STANCES,
} waits_stance_t;

typedef enum waits_need {
    WAITS_UNKNOWN, /* something of its peer's, if it has one */
    WAITS_SEND,
    WAITS_SYNCHRONOUS_SEND,
    WAITS_RECEIVE,
    WAITS_PROBE,
    WAITS_COLLECTIVE,
    WAITS_LOOSE_COLLECTIVE, /* it may complete without some members */
    WAITS_NEEDS,
} waits_need_t;

/* Peers and tags are stored with this added. */
enum {
    WAITS_BIAS = 2,
    WAITS_ANY = -1,
    WAITS_NONE = -2,
};

/* Of a context: a communicator, a window or a file. */
enum {
    WAITS_CONTEXT_VAGUE = 1 << 0,   /* its identity or its counts prove nothing */
    WAITS_CONTEXT_FOREIGN = 1 << 1, /* it has members in another world */
    WAITS_CONTEXT_INTER = 1 << 2,
};

#endif
