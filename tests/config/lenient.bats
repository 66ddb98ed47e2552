#!/usr/bin/env bats
# PnMPI's way with mistakes, on request.
# shellcheck disable=SC2154 # bats sets stderr

load ../core/core

@test "STRATA_LENIENT skips bad lines with one warning each, and a missing module's arguments with it" {
    configure "nonsense" "module profile" "module absent" "argument phases none" "module $(counter kept)"
    STRATA_LENIENT=1 job "$STRATA" run --out run -- "$MPIRUN" -n 2 "$(barriers)"
    assert_status 0
    assert_lines "$stderr" "strata: warning: " 2
    assert_contains "$stderr" ".pnmpi.conf:3: unknown module 'absent'"
    assert_contains "$output" "kept: 3 barriers"
    assert_equal "$(count_of MPI_Barrier)" 6

    STRATA_LENIENT=1 PNMPI_CONF=missing preloaded 2 "$(barriers)"
    assert_lines "$stderr" "missing: no such file" 1
    assert_contains "$output" "kept: 3 barriers"
}
