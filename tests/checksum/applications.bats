#!/usr/bin/env bats
# Real programs under the preset `verify`: the same results, and no finding.

load ../lib/common

setup() {
    common_setup
    needs_application hpcc
}

assert_clean() {
    assert_status 0
    assert_equal "$(report run '[.findings, .run.outcome, .run.coverage.messages.checked > 1000]')" \
        '[[],"finished",true]'
}

@test "hpcc verifies its results, and checksum finds nothing" {
    sed 's/^1000 /300 /' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    job "$STRATA" run --out run --with verify -- "$MPIRUN" -n 4 hpcc
    assert_clean
    assert_contains "$(cat hpccoutf.txt)" "Success=1"
    assert_lacks "$(cat hpccoutf.txt)" "FAILED"
}

@test "LAMMPS melts to the same digits, and checksum finds nothing" {
    melt=("$MPIRUN" -n 2 lmp -in /usr/share/lammps/examples/melt/in.melt -log none)
    job "${melt[@]}"
    alone=$(sed -n '/^ *Step/,/^Loop/p' <<<"$output" | sed '$d')
    assert_lines "$alone" " 250 " 1
    job "$STRATA" run --out run --with verify -- "${melt[@]}"
    assert_clean
    assert_equal "$(sed -n '/^ *Step/,/^Loop/p' <<<"$output" | sed '$d')" "$alone"
}
