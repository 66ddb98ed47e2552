#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output

load ../lib/common
load lib

@test "the Allgather that overflows is one finding at its new call, with no rebuild" {
    source=examples/scaling/allgather.c
    allgather=$(program $source -O2)
    train "$allgather"
    record big 32 "$allgather"
    assert_equal "$output" "32 ranks, 0 wrong blocks"
    assert_equal "$(found big "2 4 8 16" '.findings[] | [.kind, .severity, .blame, .ranks, .call,
        .where.line, .related[0].function, .predicted, .observed]')" \
        "[\"scaling\",\"warning\",\"application\",\"0-31\",\"MPI_Sendrecv\",$(line_of $source 'MPI_Sendrecv(mine'),\"by_ring\",0,50]"
    assert_equal "$(found big "2 4 8 16" '.scale[0] | [.extrapolation, .pruned, .trend.broken,
        (.deviations[1] | .change, .predicted, .curve)]')" '[2,0,true,"vanished",310,"10*P - 10"]'
    assert_contains "$(compared big "2 4 8 16")" "extrapolated 2x, from 2, 4, 8 and 16 ranks"
    assert_contains "$(found big "2 4 8" '.findings[].message')" "there are only 2, 4 and 8 ranks"
    assert_contains "$(found big "8 8 8 8" '.findings[].message')" "all have one size, 8 ranks"
}
