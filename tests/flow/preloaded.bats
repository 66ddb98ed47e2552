#!/usr/bin/env bats
# `flow` above a preloaded library that stands in for memcpy, memmove and process_vm_readv.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

setup() {
    common_setup
    napping
    PICKY=$(library tests/flow/programs/picky.c -O1 -fno-builtin -U_FORTIFY_SOURCE)
}

# Usage: above_picky VICTIMS PROGRAM ARGUMENT
above_picky() {
    LD_PRELOAD="$LD_PRELOAD $PICKY" PICKY_VICTIMS=$1 \
        job "$STRATA" run --with flow --out run -- "$MPIRUN" -n 2 "$(program "$2")" "$3"
    assert_status 0
}

# Usage: assert_named RANK. Each wrong byte that the program saw is a finding, and there is no other.
assert_named() {
    assert_contains "$output" "MPI_Recv 1300"
    # MPICH 5 moves the large message in a way that the library under it does not spoil.
    mpi_since mpich 5 || assert_contains "$output" "MPI_Irecv"
    assert_equal "$(report run '.findings[] | "\(.call) \(.offset)"' | sort)" "$(sort <<<"$output")"
    assert_equal "$(report run '[.findings[] | [.kind, .blame, .ranks, .length, .hop.basis, .hop.rank]] | unique')" \
        "[[\"broken-flow\",\"library\",\"1\",1,\"comparison\",$1]]"
}

@test "a function that looks at its caller sees the MPI, and its faults are named and reproduced" {
    unsanitized "a sanitizer stands in for memcpy too, and becomes its caller"
    above_picky mpi tests/flow/programs/victim.c 1
    assert_named 1

    "$STRATA" reproduce run --out reproducer.c
    sed -i 's/^    int wrong = /    extern int picky_flips;\n    picky_flips = rank;\n&/' reproducer.c
    "$MPICC" reproducer.c "$PICKY" -o reproducer
    LD_PRELOAD="$LD_PRELOAD $PICKY" PICKY_VICTIMS=mpi job "$MPIRUN" -n 2 ./reproducer
    assert_contains "$output" "RESULT wrong"
}

@test "a function that would spoil any caller's copy does not get Strata's own" {
    unsanitized "a sanitizer stands in for memcpy too, and becomes its caller"
    PICKY=$(library tests/flow/programs/picky.c -O1 -fno-builtin -U_FORTIFY_SOURCE -DBLIND)
    above_picky all tests/flow/programs/victim.c 0
    assert_named 0
}

@test "a program that spoils its own receive buffer is blamed above such a function too" {
    above_picky none tests/flow/programs/cases.c own
    assert_equal "$(report run '.findings[] | select(.call == "MPI_Irecv") | [.blame, .hop]')" '["application",null]'
}
