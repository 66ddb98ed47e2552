#!/usr/bin/env bats
# Simulated runs of a few thousand ranks, each stretched from a real one of 13.
# bats file_tags=once

load ../lib/common

setup_file() {
    local shape pids=()
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    export RECORDINGS=$BATS_FILE_TMPDIR/recordings
    for shape in halo chain cycle crash none; do
        simulate $shape "$BATS_FILE_TMPDIR/$shape" --ranks 64 >/dev/null 3>&- &
        pids+=($!)
    done
    wait "${pids[@]}"
}

simulate() {
    MPI=$MPI "$ROOT/bench/simulator/simulate" "$BUILD" "$@"
}

# Prints the outcome, and the kind, ranks and line of every finding. Ending the real job may have cut
# a record short.
verdict() {
    report "$1" '[.run.outcome, (.findings[] | select(.kind != "incomplete") | .kind, .ranks, .where.line)] | join(" ")'
}

line() {
    line_of bench/simulator/program.c "/* $1 */"
}

@test "the planted rank is named, whatever the seed and the placement" {
    local seed=0 placement shape planted all=()
    for placement in block cyclic scattered; do
        for shape in halo chain; do
            seed=$((seed + 1))
            planted=$(simulate $shape run$seed --ranks $((1000 + 77 * seed)) --per-node 48 --seed $seed --placement $placement)
            assert_equal "$(verdict run$seed)" "hung hang $planted $(line stuck)"
            assert_equal "$(report run$seed '[.run.ranks, .run.missing_ranks]')" "[$((1000 + 77 * seed)),\"\"]"
            all+=("$planted")
        done
    done
    assert_equal "$(printf '%s\n' "${all[@]}" | sort -u | wc -l)" 6
}

@test "the neighbours in the grid wait for it, and all others for them" {
    local planted
    planted=$(simulate halo run --ranks 1000)
    assert_equal "$(report run '[.waits[] | select(.call == "MPI_Irecv") | .ranks, .peer]')" \
        "[\"$((planted - 100)),$((planted - 10)),$((planted - 1)),$((planted + 1)),$((planted + 10)),$((planted + 100))\",\"$planted\"]"
    assert_contains "$(report run '.findings[0].message')" '999 ranks wait for it'
}

@test "a deadlock of two ranks on two nodes, and a crash" {
    local planted
    planted=$(simulate cycle cycle --ranks 2000 --placement cyclic)
    assert_equal "$(verdict cycle)" "hung deadlock $planted-$((planted + 1)) $(line unsent)"
    planted=$(simulate crash crash --ranks 2000 --seed 2)
    assert_equal "$(verdict crash)" "crashed crash $planted $(line fault)"
}

@test "nothing is found where nothing is planted" {
    simulate none run --ranks 2000
    assert_equal "$(report run '[.run.outcome, .run.ranks, .findings]')" '["finished",2000,[]]'
}

@test "a seed gives the same files, on any number of processes" {
    simulate halo one --ranks 500 --seed 9
    simulate halo two --ranks 500 --seed 9 --jobs 3
    diff -r one two
}

@test "the text report fits on one screen, though the sets of ranks are irregular" {
    local planted
    planted=$(simulate halo run --ranks 4096)
    [ "$(report run '[.waits[].ranks | split(",") | length] | max')" -gt 300 ]
    LINES=24 COLUMNS=80 run "$STRATA" report run
    assert_contains "$output" "error: hang: rank $planted "
    [ "$(fold -w 80 <<<"$output" | wc -l)" -le 24 ] || fail "$output"
}

@test "a merge changes nothing in the report" {
    simulate chain run --ranks 3000 --placement scattered
    "$STRATA" report run --json >before.json || true
    job "$MPIRUN" -n 3 "$STRATA" merge run
    rm run/*.strata
    "$STRATA" report run --json >after.json || true
    assert_equal "$(jq .run.ranks after.json)" 3000
    cmp before.json after.json
}
