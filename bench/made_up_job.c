/* Writes the records of a job with so many ranks into the working directory. One of them is slow.
 */
#include "tests/model/made_up.h"

static double workload(uint32_t rank, uint32_t step)
{
    return 10 + random_below(1000) / 500.0 + (rank == 777 && step == 17 ? 300 : 0);
}

int main(int argc, char **argv)
{
    fixture.random = 1;
    make_job(argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1, 1, workload);
    return 0;
}
