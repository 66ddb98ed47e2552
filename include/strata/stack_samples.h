/* The constants of the section that the provider `stacks` saves. docs/stacks.md describes it. */
#ifndef STRATA_STACK_SAMPLES_H
#define STRATA_STACK_SAMPLES_H

enum {
    STRATA_SAMPLES_VERSION = 1,
    STRATA_SAMPLES_KEPT = 4, /* besides the one of the process's end */
    STRATA_SAMPLE_THREADS = 1024,
    STRATA_SAMPLE_FRAMES = 1 << 15, /* of all its threads */
    STRATA_SAMPLE_DEPTH = 257,      /* of one stack */
};

/* Whose code a frame is in. */
typedef enum strata_frame_kind {
    STRATA_FRAME_UNKNOWN, /* in no binary */
    STRATA_FRAME_PROGRAM,
    STRATA_FRAME_LIBRARY, /* any other binary of the application's */
    STRATA_FRAME_MPI,
    STRATA_FRAME_TOOL,
    STRATA_FRAME_RUNTIME,
    STRATA_FRAME_OPENMP,
    STRATA_FRAME_PYTHON, /* the interpreter */
    STRATA_FRAME_GAP,    /* stands for frames that were left out */
} strata_frame_kind_t;

/* Of a thread. */
enum {
    STRATA_THREAD_MAIN = 1,
    STRATA_THREAD_WHOLE = 2,  /* its stack reaches the thread's start */
    STRATA_THREAD_ASLEEP = 4, /* in a system call */
    STRATA_THREAD_WAITING = 8,
    STRATA_THREAD_FAILED = 16, /* it ended the process */
};

#endif
