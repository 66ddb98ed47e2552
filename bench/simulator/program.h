/* What the simulator knows of the program that it records. */
#ifndef BENCH_SIMULATOR_PROGRAM_H
#define BENCH_SIMULATOR_PROGRAM_H

/* The recorded job is a ring in which the ranks at distances 1 to 3 stand for the neighbours in the
 * three dimensions of a grid. Each rank has a part that many simulated ranks may play. */
enum {
    DIMENSIONS = 3,
    PART_FIRST = 0,
    PART_BEFORE,         /* the culprit, and no neighbour of it */
    PART_BEFORE_REFINED, /* the same, on another path through the code */
    PART_CULPRIT = PART_BEFORE_REFINED + 1 + DIMENSIONS,
    PART_AFTER = PART_CULPRIT + 1 + DIMENSIONS,
    PART_AFTER_REFINED,
    PART_LAST,
    PARTS,
};

/* A copy of the world, which stands for a column of the grid. */
#define COLUMN_NAME "column"

#endif
