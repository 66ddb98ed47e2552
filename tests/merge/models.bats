#!/usr/bin/env bats
# The methods `model`, `scale` and `flow` say the same from summaries, of a run and of its baselines.
# shellcheck disable=SC2030,SC2031 # each test has its own LD_PRELOAD
# bats file_tags=once

load merge

setup() {
    common_setup
    napping
}

# Usage: assert_alike PROCESSES BASELINE... Merges ./run and the baselines, and removes their nodes.
assert_alike() {
    local flags=(--all) folder
    for folder in "${@:2}"; do flags+=(--baseline "$folder"); done
    reports "${flags[@]}" >expected
    merge "$1" run
    assert_status 0
    rm run/node-*
    diff expected <(reports "${flags[@]}")
    for folder in "${@:2}"; do
        merge 0 "$folder"
        rm "$folder"/node-*
    done
    diff expected <(reports "${flags[@]}")
}

@test "an anomaly on nodes whose clocks differ by hours" {
    local steps
    unsanitized "a sanitizer stands in for clock_gettime too, and becomes its caller"
    steps=$(program tests/model/programs/steps.c -O2 -lm -pthread)
    LD_PRELOAD="${LD_PRELOAD:-} $(library tests/model/programs/skew.c)"
    record steady 3 --with model -- "$steps" steps=24 phase=4
    record slow 3 --with model -- "$steps" steps=24 phase=4 rank=2 first=13 sleep=400
    fresh slow
    assert_equal "$(report run '.findings[0] | [.ranks, .phase]')" '["2",4]'
    assert_contains "$(report run '.models[0].notes')" "clocks differ by up to 7200 s"
    assert_equal "$(report run '.findings[0].message | test(", [0-9.]+ m?s into the run")')" true
    cp -a "$BATS_FILE_TMPDIR/steady" .
    assert_alike 3 steady
}

@test "a branch that only the largest size takes" {
    local branchy size
    branchy=$(program tests/scale/programs/branchy.c -O2 -pthread -fsanitize-coverage=trace-pc \
        "$("$STRATA" path branches)")
    for size in 10 20 30 50 100; do
        record $size 2 --with scale --set scale.size=$size -- "$branchy" $size
        cp -a "$BATS_FILE_TMPDIR/$size" .
    done
    mv 100 run
    assert_alike 2 10 20 30 50
    assert_contains "$(<expected)" "warning: scaling: "
}

@test "the hops of messages that the library broke" {
    LD_PRELOAD="${LD_PRELOAD:-} $(library bench/flow_planter.c -O1 -fno-builtin -U_FORTIFY_SOURCE)" \
        record broken 2 --with flow -- "$(program bench/flow_trials.c)" 1 10 500000 56
    fresh broken
    assert_alike 2
    assert_contains "$(<expected)" "the first bad hop is"
}
