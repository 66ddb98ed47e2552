/* Checks the provider's compact lists of world ranks, for worlds larger than a test can start. */
#include "check.h"
#include "modules/comm/group.c" /* NOLINT(bugprone-suspicious-include) */

enum {
    SIDE = 32,
    MOST = SIDE * SIDE * SIDE
};

static int ranks[MOST];

static void expect(int size, size_t most_stretches)
{
    group_t *group = group_make(ranks, size);
    CHECK(group != NULL && group->count <= most_stretches);
    for (int rank = 0; rank < size; rank++)
        CHECK(strata_members_world_rank(&group->public, rank) == ranks[rank]);
    CHECK(strata_members_world_rank(&group->public, MPI_ANY_SOURCE) == MPI_ANY_SOURCE);
    group_release(group);
}

int main(void)
{
    for (int i = 0; i < MOST; i++)
        ranks[i] = 1000000 - 7 * i;
    expect(MOST, 1);
    for (int i = 0; i < MOST; i++) /* a transposed block of a larger grid */
        ranks[i] = 5 + i % SIDE * 40000 + i / SIDE % SIDE * 2 + i / SIDE / SIDE * 100;
    expect(MOST, 3);
    for (int i = 0; i < MOST; i++) /* all but two */
        ranks[i] = i + (i > 100) + (i > 20000);
    expect(MOST, 3);
    for (int i = 0; i < MOST; i++) /* merged with another world */
        ranks[i] = i < 999 ? MPI_UNDEFINED : i - 999;
    expect(MOST, 2);

    uint64_t chance = 1;
    for (int round = 0; round < 20000; round++) {
        int size = between(&chance, 1, 12);
        for (int i = 0; i < size; i++)
            ranks[i] = between(&chance, 0, 1 + round % 4);
        expect(size, (size_t)size);
    }
    printf("all true\n");
    return 0;
}
