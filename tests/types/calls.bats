#!/usr/bin/env bats
# The buffers of each kind of call, from C and from Fortran.

load ../lib/common
load lib

@test "messages, collectives, windows and files are checked, and ignored arguments are not" {
    [ "$MPI" != openmpi ] || unsanitized "Open MPI overruns the buffer by pread, which is always checked"
    overrunning
    crowded
    export MPICH_CC=gcc OMPI_CC=gcc
    checked 2 "$(program "$CASES/calls.c" -w -O1)"
    assert_cases "$CASES/calls.c"
}

@test "Fortran's variables are checked, and its work arrays, COMMON and EQUIVALENCE pass" {
    checked 1 "$(program "$CASES/storage.f90" -w -O2 -fallow-argument-mismatch)"
    assert_cases "$CASES/storage.f90"
}
