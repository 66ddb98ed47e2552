/* The real run that a simulated one is modelled on: every frame that each of its ranks left. */
#ifndef BENCH_SIMULATOR_RECORDING_H
#define BENCH_SIMULATOR_RECORDING_H

#include "bench/simulator/program.h"
#include "record/writer.h"
#include "tool/report/reader/cursor.h"

typedef struct recorded_section {
    const char *name;
    uint64_t version, layer;
    cursor_t common, own; /* before and after strata_record_common */
} recorded_section_t;

typedef struct recorded_frame {
    record_header_t header;
    record_process_t process; /* of an event, that of the last snapshot */
    recorded_section_t *sections;
    size_t section_count;
} recorded_frame_t;

typedef struct part {
    recorded_frame_t *frames; /* in the order of their writing */
    size_t count;
} part_t;

typedef struct recording {
    part_t parts[PARTS];
    pool_t pool; /* holds all bytes */
} recording_t;

/* Returns NULL, or why the file is not that of a whole run of the program. */
const char *recording_load(recording_t *recording, const char *node_file);
void recording_free(recording_t *recording);

#endif
