#!/usr/bin/env bats
# Results survive the job, and the job survives the run directory.
# shellcheck disable=SC2154 # bats sets stderr

load core

SOURCE=tests/core/programs/ending.c

setup() {
    common_setup
    ulimit -c 0
    stack profile
    ending=$(program "$SOURCE")
}

# Usage: assert_crash HOW [MARK]. Rank 1 is to blame, at the marked line, and no count is lost.
assert_crash() {
    rm -rf run
    preloaded 2 "$ending" "$1"
    assert_failure
    assert_equal "$(report run '[.run.outcome, .findings[0].kind, .findings[0].ranks]')" '["crashed","crash","1"]'
    assert_equal "$(count_of MPI_Barrier)" 10
    [ $# -eq 1 ] || assert_equal "$(report run '.findings[0].where.line')" "$(line_of "$SOURCE" "/* $2 */")"
}

assert_healthy() {
    assert_status 0
    assert_contains "$output" "done"
    assert_equal "$(report run '[.run.outcome, .findings]') $(count_of MPI_Barrier)" '["finished",[]] 10'
}

@test "every rank's results survive MPI_Abort, and its code stays the job's" {
    assert_crash mpi-abort ABORT
    assert_status 42
}

@test "every rank's results survive a fatal MPI error" {
    assert_crash mpi-error ERROR
}

@test "every rank's results survive a fault, a stack overflow, abort and an early exit" {
    assert_crash segv FAULT
    assert_crash overflow
    assert_crash abort
    assert_crash exit
}

@test "the program's own handler still runs, and the fault is still the cause" {
    assert_crash handled FAULT
    assert_contains "$output" "the program's handler ran"
}

@test "a process dies of the same signal as without Strata" {
    for how in segv term abort alarm; do
        job "$ending" "$how"
        alone=$status
        job env LD_PRELOAD="$LIBSTRATA" STRATA_OUT=run "$ending" "$how"
        assert_status "$alone"
        assert_equal "$(count_of MPI_Barrier)" 5
        rm -r run
    done
}

@test "faults that the program recovers from are no crash, and it sees only its own handlers" {
    preloaded 2 "$ending" recover
    assert_healthy
    assert_contains "$output" "recovered 3 times; handler mine; SIGQUIT unhandled"
}

@test "a library that is opened after MPI_Init finds no handler and no function of ours" {
    cc "$ROOT/tests/core/programs/opener.c" -o opener
    preloaded 1 ./opener "$(library tests/core/programs/late_init.c)" "$(library tests/core/programs/late_guest.c)"
    assert_status 0
    assert_equal "$output" "handled 1, found 0, finished 1"
    assert_equal "$(report run '[.run.outcome, .findings]')" '["finished",[]]'
}

@test "the death of a forked child is not the rank's" {
    preloaded 2 "$ending" fork
    assert_healthy
}

@test "SIGTERM loses nothing, and SIGKILL only the last seconds, which the report says" {
    preloaded 2 "$ending" term
    assert_equal "$(report run .run.outcome) $(count_of MPI_Barrier)" "killed 10"

    rm -r run
    preloaded 2 "$ending" kill
    assert_equal "$(report run .run.outcome) $(count_of MPI_Barrier)" "killed 10"
    assert_contains "$(report run '.findings[] | select(.kind == "incomplete") | .message')" "2 s"
}

@test "a program that reuses our descriptors' numbers gets none of our bytes" {
    preloaded 2 "$ending" descriptors
    assert_healthy
    assert_equal "$(stat -c %s mine)" 0
}

@test "the ranks of a node share one file, in a directory that they agree on" {
    job "$MPIRUN" -n 4 env LD_PRELOAD="$LIBSTRATA" "$(barriers)"
    assert_status 0
    assert_lines "$stderr" "strata: recording in $PWD/strata-barriers-" 1
    assert_equal "$(find . -mindepth 1 ! -name .pnmpi.conf ! -name .run -printf '%y')" df
    assert_equal "$(report strata-barriers-* '[.run.ranks, .run.missing_ranks]')" '[4,""]'
}

@test "an unwritable run directory costs one warning, and nothing else" {
    touch run
    preloaded 2 "$ending"
    assert_status 0
    assert_equal "$output" "done"
    assert_lines "$stderr" "strata" 1
    assert_contains "$stderr" "warning: cannot record in $PWD/run: Not a directory"
}

@test "a full run directory costs one warning, and nothing else" {
    # The node's file is as large as a file may be; the limit leaves the library room for its own.
    preloaded 1 "$ending"
    truncate -s 1G run/node-*
    preloaded 2 bash -c "ulimit -f 1048576 && exec $ending"
    assert_status 0
    assert_equal "$output" "done"
    assert_lines "$stderr" "strata" 1
    assert_contains "$stderr" "there is no room"
}
