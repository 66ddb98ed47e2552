#!/usr/bin/env bats
# Real programs and a real tool, as Debian ships them.
# shellcheck disable=SC2154 # bats sets stderr

load core

@test "hpcc verifies its results under a stack, whose layers agree" {
    needs_application hpcc
    sed 's/^1000 /300 /' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    job "$STRATA" run --out run --with "$(counter tool),$(counter tool),default" -- "$MPIRUN" -n 4 hpcc
    assert_status 0
    assert_contains "$(cat hpccoutf.txt)" "Success=1"
    assert_lacks "$(cat hpccoutf.txt)" "FAILED"
    assert_contains "$stderr" MPI_
    assert_equal "$(grep -c '^tool: [1-9]' <<<"$output") $(sort -u <<<"$output" | wc -l)" "2 1"
    assert_equal "$(report run '[.run.ranks, .run.outcome, .findings]')" '[4,"finished",[]]'
}

@test "LAMMPS melts to the same digits under a stack, and the profile counts what a tool counts" {
    needs_application lmp
    melt=(lmp -in /usr/share/lammps/examples/melt/in.melt -log none)
    job "$MPIRUN" -n 2 "${melt[@]}"
    alone=$(sed -n '/^ *Step/,/^Loop/p' <<<"$output" | sed '$d')
    assert_lines "$alone" " 250 " 1

    job "$STRATA" run --out run --with "$(counter tool),default" -- "$MPIRUN" -n 2 "${melt[@]}"
    assert_status 0
    assert_equal "$(sed -n '/^ *Step/,/^Loop/p' <<<"$output" | sed '$d')" "$alone"
    assert_contains "$output" "tool: $(($(count_of MPI_Barrier) / 2)) barriers, $(($(count_of MPI_Allreduce) / 2)) allreduces"
    assert_equal "$(report run .findings)" "[]"
}

@test "two instances of Open MPI's libompitrace each trace every call" {
    tracer=$(dirname "$MPILIB")/libompitrace.so
    [ "$MPI" = openmpi ] && [ -e "$tracer" ] || skip "this MPI has no libompitrace"
    stack "$tracer" "$tracer" "$(counter bottom)"
    preloaded 1 "$(barriers)"
    assert_status 0
    assert_lines "$stderr" "MPI_BARRIER[0]" 6
    assert_contains "$output" "bottom: 3 barriers"
}
