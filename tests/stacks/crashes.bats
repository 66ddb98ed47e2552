#!/usr/bin/env bats
# A job that dies shows where the first rank failed, and where the others were.
# shellcheck disable=SC2154 # bats sets output

load lib

# Usage: fail_by HOW [ARGUMENT]
fail_by() {
    rm -rf run
    preloaded 2 "$(program "$PROGRAMS/failing.c" -O2)" "$@"
    assert_failure
}

@test "a fault in libc is put at the program's line, and every view shows both ranks" {
    fail_by libc
    assert_contains "$(stacks)" "0/1:main,MPI_Recv 1/1:main,fail,measure"
    assert_equal "$(report run '.findings[0] | [.signal, .blame, .where.function, .where.line]')" \
        "[\"SIGSEGV\",\"application\",\"measure\",$(line_of "$PROGRAMS/failing.c" '/* LIBC')]"
    assert_equal "$(lines_in fail)" "$(line_of "$PROGRAMS/failing.c" '/* INLINED')"
    assert_equal "$(report run '[.stack_classes[].representative]')" "[0,1]"
    run "$STRATA" report run --dot stacks.dot
    assert_lines "$output" "<- rank 1 failed here" 1
    assert_contains "$(dot -Tplain stacks.dot)" "MPI_Recv"
}

@test "a failure within MPI is cut to the MPI function, unless MPI has called back" {
    fail_by mpi
    assert_crash failing.c '/* IN MPI' main,fail,MPI_Send
    assert_equal "$(report run '.findings[0] | [.call, .blame]')" '["MPI_Send","unknown"]'
    fail_by error
    assert_crash failing.c '/* ERROR' main,fail,MPI_Send
    fail_by abort
    assert_crash failing.c '/* ABORT' main,fail,MPI_Abort
    fail_by callback
    assert_crash failing.c '/* CALLBACK' main,fail,MPI_Reduce_local,add
}

@test "a smashed stack, and one that overflows on a second thread, give what is known" {
    fail_by smash
    assert_equal "$(report run '.findings[0] | [.ranks, .where.function, (.stack | length)]')" '["1","smash",1]'
    fail_by thread
    assert_equal "$(report run '.findings[0] | [.ranks, .where.function, .stack[0].line]')" \
        "[\"1\",\"descend\",$(line_of "$PROGRAMS/failing.c" '/* OVERFLOW')]"
    assert_contains "$(stacks)" "1/1:main,fail,pthread_join"
    [ "$("$STRATA" report run | wc -l)" -lt 30 ]
}

@test "the program's handler runs, and the stack is still that of the fault" {
    fail_by handled
    assert_contains "$output" handled
    assert_equal "$(report run '.findings[0] | [.signal, .where.function]')" '["SIGSEGV","measure"]'
    assert_lacks "$(stacks)" on_fault
}

@test "a rank that is killed is the suspect" {
    only_on openmpi "MPICH's launcher kills the others without warning"
    OMPI_MCA_odls_base_sigkill_timeout=1 fail_by kill
    assert_equal "$(report run '[.run.missing_ranks, .findings[0].kind, .findings[0].ranks]')" '["1","crash","1"]'
    assert_equal "$(stacks)" "0/1:main,MPI_Recv"
}

@test "a Fortran worker that faults in a nested region has the whole stack" {
    preloaded 2 "$(program "$PROGRAMS/regions.f90" -O2 -fopenmp)"
    assert_crash regions.f90 '! FAULT' main,solver,solver,relax,relax
    assert_contains "$(stacks)" "0/1:main,solver,MPI_Barrier"
}

@test "a Python program shows its own lines" {
    needs_application mpi4py
    cp "$ROOT/$PROGRAMS/stuck.py" é文😀.py
    preloaded 2 /usr/bin/python3 "$PWD/é文😀.py"
    assert_equal "$(report run '[.stacks[].frames[] | select(.function == "gather").file][0]')" "$PWD/é文😀.py"
    assert_contains "$(stacks)" "0/1:<module>,gather,MPI_"
    assert_equal "$(lines_in gather) $(lines_in refine)" \
        "$(line_of "$PROGRAMS/stuck.py" WAIT) $(line_of "$PROGRAMS/stuck.py" SPIN)"
}
