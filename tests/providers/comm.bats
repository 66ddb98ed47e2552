#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output

load ../lib/common
load lib

@test "every constructor gives one identity on all members, another each time, and their world ranks" {
    crowded
    configure "$(module_line bridge.c)"
    all_true 4 comms.c world
}

@test "so it does above virtual, with the ranks of the library's world" {
    crowded
    configure "$(module_line bridge.c)" 'module virtual' 'argument jobs 2'
    all_true 4 comms.c world
}

@test "below virtual, the communicators that it puts in the world's place are known" {
    crowded
    configure 'module virtual' 'argument jobs 2' "$(module_line bridge.c)"
    all_true 4 comms.c translated
}

@test "sessions need no MPI_Init" {
    only_on mpich "Open MPI 4 has no sessions"
    configure "$(module_line bridge.c)"
    all_true 2 comms.c session
    assert_lacks "$output" none
}

@test "a spawned job and its parent agree on identities, and have no world ranks for each other" {
    only_on openmpi "Debian's MPICH cannot spawn"
    configure "$(module_line bridge.c)"
    job "$STRATA" run --config .pnmpi.conf --out run -- "$MPIRUN" -n 2 \
        "$(program "$PROGRAMS/comms.c")" spawn
    assert_status 0
    assert_lines "$output" 'all true of some' 3
}

@test "behind a switch, handles that were made elsewhere are learnt" {
    configure 'module commsize-switch' 'argument sizes 1' 'argument stacks alone' \
        'stack alone' "$(module_line bridge.c)"
    all_true 2 comms.c behind-a-switch
}

# bats test_tags=once
@test "regular groups of any size take a few words" {
    job "$(program "$PROGRAMS/groups.c")"
    assert_equal "$output" 'all true'
}

@test "each kind of request completes once in each Wait and Test, with its own storage" {
    crowded
    configure "$(module_line bridge.c)"
    all_true 2 requests.c
}
