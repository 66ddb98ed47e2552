#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output

load ../lib/common
load lib

# Usage: assert_packed TYPES LEARNT. MPICH pads a few unaligned structs in a way of its own.
assert_packed() {
    [[ $output =~ compared\ ([0-9]+),\ disputed\ ([0-9]+),\ learnt\ ([0-9]+) ]] || fail "$output"
    assert_equal $((BASH_REMATCH[1] + BASH_REMATCH[2])) "$1"
    ((BASH_REMATCH[2] * 100 <= $1)) || fail "$output"
    assert_equal "${BASH_REMATCH[3]}" "$2"
}

@test "walks give the bytes that MPI_Pack does, for random nested types made by two threads" {
    configure "$(module_line packcheck.c)"
    succeeds 1 random_types.c 1 2000 2
    assert_packed 4000 0
}

@test "so they do for types that were made and freed past the chain" {
    configure "$(module_line packcheck.c)"
    preloaded 1 "$(program "$PROGRAMS/random_types.c" -DUNSEEN)" 5000 2000 1
    assert_status 0
    assert_packed 2000 2000
}

@test "types that mpi_f08 makes for array sections are known before the call" {
    configure "$(module_line packcheck.c)"
    succeeds 1 sections.f90
    assert_packed 4 0
}

@test "runs are compact, basic types have classes, and any handle may be asked about" {
    configure "$(module_line bridge.c)"
    all_true 1 types.c
}
