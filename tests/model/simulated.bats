#!/usr/bin/env bats
# Simulated runs with masters, boundaries, hiccups and clocks that differ, too large to keep whole.
# bats file_tags=once

load ../merge/merge

# Usage: simulate SHAPE OPTION... Writes ./run, and prints the planted rank.
simulate() {
    MPI=$MPI RECORDINGS=$BATS_FILE_TMPDIR "$ROOT/bench/simulator/simulate" "$BUILD" "$1" run \
        --ranks 1200 --per-node 24 "${@:2}"
}

@test "the slow rank is named on one screen, and a merge changes nothing" {
    local planted
    planted=$(simulate slow --seed 3 --placement cyclic)
    assert_equal "$(report run '[.findings[] | .kind, .ranks, .phase]')" "[\"anomaly\",\"$planted\",17]"
    [ "$(LINES=24 COLUMNS=80 "$STRATA" report run | fold -w 80 | wc -l)" -le 24 ]
    reports >expected
    merge 3 run
    assert_status 0
    rm run/node-*
    diff expected <(reports)
}

# bats test_tags=slow
@test "nothing is found where nothing is planted" {
    for seed in 1 2 3; do
        rm -rf run
        simulate steady --seed $seed
        assert_equal "$(report run '[.findings, .models[0].phases_by]')" '[[],"pcontrol"]'
    done
}
