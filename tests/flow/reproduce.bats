#!/usr/bin/env bats
# `strata reproduce` after faults of released libraries, and after planted ones.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

FAULTS=tests/checksum/programs/collective_faults.c

setup() {
    common_setup
    crowded
}

# Usage: reproduce RANKS FLAG... Writes, builds and runs the program, with no Strata in it.
reproduce() {
    "$STRATA" reproduce run --out reproducer.c "${@:2}"
    "$MPICC" -std=c99 -Wall -Wextra -Werror reproducer.c -o reproducer
    job "$MPIRUN" -n "$1" ./reproducer
}

# Usage: assert_real RANKS CASE KIND [SETTING...]. The library may have been mended since.
assert_real() {
    job env "${@:4}" "$STRATA" run --with flow --out run -- "$MPIRUN" -n "$1" "$(program $FAULTS)" "$2"
    if [ -z "$(cat wrong.* 2>/dev/null)" ]; then
        assert_equal "$(report run .findings)" "[]"
        return
    fi
    assert_equal "$(report run '[.findings[] | [.kind, .blame]] | unique')" "[[\"$3\",\"library\"]]"
    assert_contains "$stderr" "strata reproduce $PWD/run --finding 1 --out reproducer.c"
    reproduce "$1"
    assert_failure
    assert_contains "$output" "RESULT wrong"
}

@test "a minimum that takes unsigned numbers for signed is reproduced" {
    assert_real 2 unsigned wrong-result
}

@test "an all-to-all that mistakes a strided datatype is reproduced" {
    only_on openmpi "the fault is Open MPI's, and needs 16 ranks"
    assert_real 16 strided broken-flow
}

@test "a segmented broadcast is reproduced with the settings that chose it" {
    only_on openmpi "the fault is Open MPI's"
    assert_real 2 mixed broken-flow OMPI_MCA_coll_tuned_use_dynamic_rules=1 \
        OMPI_MCA_coll_tuned_bcast_algorithm=3 OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=1028
}

@test "a sum that overflows is no finding, and leaves nothing to reproduce" {
    job "$STRATA" run --with flow --out run -- "$MPIRUN" -n 2 "$(program $FAULTS)" overflow
    assert_equal "$(report run .findings)" "[]"
    run -1 "$STRATA" reproduce run
    assert_contains "$output" "nothing to reproduce"
    run -2 "$STRATA" reproduce nowhere
    run -2 "$STRATA" reproduce run --finding first
}

@test "a message's program fails above the faulty tool, and passes without it" {
    meddler=$(library tests/flow/programs/meddler.c)
    configure "module flow" "module $meddler"
    job "$STRATA" run --out run -- "$MPIRUN" -n 2 "$(program tests/flow/programs/cases.c)" meddled
    reproduce 2
    assert_equal "$status $output" "0 RESULT right"
    assert_contains "$(cat reproducer.c)" "MPI_Type_vector(256, 4096, 8192, MPI_BYTE"
    job "$MPIRUN" -n 2 env LD_PRELOAD="$meddler" ./reproducer
    assert_failure
    assert_contains "$output" "byte 1038576 from rank 0"

    "$STRATA" reproduce run --finding 2 >second.c
    assert_contains "$(cat second.c)" "#define BYTES 8LL"
}
