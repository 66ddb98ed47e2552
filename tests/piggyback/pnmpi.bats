#!/usr/bin/env bats
# PnMPI's piggyback modules, in configurations as its users write them.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

setup() {
    common_setup
    crowded
}

@test "a PnMPI module finds the sender's data in its statuses" {
    configure "module status" "module $(library tests/piggyback/programs/clock.c)" \
        "module pb_copy2" "module requests"
    preloaded 2 "$(program tests/checksum/programs/cases.c)" repeats overlap
    assert_status 0
    assert_equal "$(sort <<<"$output" | xargs)" "stamps: 0 stamps: $((102 * 103 / 2))"
}

@test "pbdriver's pattern arrives in every way, and its absence is noticed" {
    configure "module status" "module pbdriver" "argument size 10" "module pb_datatype1" "module requests"
    preloaded 2 "$(program tests/checksum/programs/ways.c)"
    assert_status 0
    assert_lines "$output" "Piggyback driver enabled with size 10 (set 1, check 1)" 2
    assert_lacks "$output" wrong
    assert_equal "$(grep -c '^[0-9]* [0-9]* 0$' <<<"$output")" 1

    configure "module pbdriver" "argument set 0" "module pb_twomsg1"
    preloaded 2 "$(program tests/checksum/programs/cases.c)" repeats
    assert_lines "$output" "Received wrong pattern 00000000" 100
}

@test "all eight names are modules, and pbdriver asks for one" {
    for name in pb_{datatype,twomsg,pack,copy}{1,2}; do
        assert_contains "$("$STRATA" config --with "$name" --mpi "$MPI")" piggyback
    done
    configure "module pbdriver"
    preloaded 1 "$(program tests/checksum/programs/cases.c)"
    assert_failure
    assert_contains "$stderr" "add 'module pb_datatype1' after it"
}
