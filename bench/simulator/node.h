/* Writes the file of one simulated node. */
#ifndef BENCH_SIMULATOR_NODE_H
#define BENCH_SIMULATOR_NODE_H

#include "bench/simulator/layout.h"
#include "bench/simulator/recording.h"

/* The codec must be open. Returns NULL, or what went wrong. */
const char *node_write(const char *directory, const layout_t *layout, uint32_t node,
                       const recording_t *recording);

#endif
