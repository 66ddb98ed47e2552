/* The table of channels agrees with a plain array of balances. */
#include "tests/report/fixture.h"
#include "tool/report/methods/hang/traffic.h"

enum {
    RANKS = 24
};

static void only_channels_that_do_not_balance_are_kept(void **state)
{
    (void)state;
    uint64_t balances[RANKS][RANKS] = {0};
    size_t open = 0;
    traffic_t traffic = {0};
    for (int round = 0; round < 20000; round++) {
        channel_t channel = {.receiver = random_below(RANKS), .sender = random_below(RANKS)};
        uint64_t *balance = &balances[channel.receiver][channel.sender];
        channel.count = *balance != 0 && random_below(2) ? -*balance : 1 + random_below(9);
        open -= *balance != 0;
        *balance += channel.count;
        open += *balance != 0;
        traffic_add(&traffic, &channel);
        assert_int_equal(traffic.count, open);
    }
    for (const channel_t *kept = traffic.channels; kept < traffic.channels + open; kept++)
        assert_int_equal(kept->count, balances[kept->receiver][kept->sender]);
    traffic_free(&traffic);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(only_channels_that_do_not_balance_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
