/* What the files of the module `scale` share. docs/scale.md describes its section. */
#ifndef SCALE_SCALE_H
#define SCALE_SCALE_H

#include <stdatomic.h>
#include <strata/module.h>

/* The tags of the section's rows. */
enum {
    ROW_PATH = 1,
    ROW_BLOCK,
};

/* Numbers call paths and blocks in the order in which they first ran, from 1. */
extern _Atomic uint32_t scale_firsts;

/* 1 from a poll that found nothing until the thread's next call, and else 0. Whether what runs
 * meanwhile runs at all, and how often, depends on timing. */
extern STRATA_THREAD_LOCAL uintptr_t scale_waiting __attribute__((visibility("hidden")));

strata_status_t calls_open(strata_instance_t *self);
void calls_save_grid(strata_record_t *record);

/* Has the blocks counted in all binaries that were compiled for it. A later call takes in those
 * that have been loaded since. */
void coverage_attach(strata_instance_t *self);

#endif
