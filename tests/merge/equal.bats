#!/usr/bin/env bats
# The report from a summary is the report from the node files, however the work was shared.
# shellcheck disable=SC2154 # bats sets stderr

load merge

setup_file() {
    local stuck ending=(--set hang.after=1s --set hang.action=abort) pids=()
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    napping
    stuck=$(program tests/hang/stuck.c -pthread)
    library tests/hang/nodes.c >/dev/null
    record loop 5 "${ending[@]}" -- "$stuck" loop &
    pids+=($!)
    record cycle 4 "${ending[@]}" -- "$stuck" pairs &
    pids+=($!)
    record crash 2 -- "$(program tests/stacks/programs/failing.c -O2)" libc
    record mistakes 2 --with verify,perf,scale -- "$(program tests/match/programs/messages.c -pthread)"
    record garbled 2 --with flow,checksum -- "$(program tests/flow/programs/cases.c)" own
    wait "${pids[@]}"
}

# Usage: assert_merges_alike NAME KIND PROCESSES... The run has a finding of that kind.
assert_merges_alike() {
    local processes
    fresh "$1"
    assert_contains "$(report run '[.findings[].kind]')" "\"$2\""
    reports >expected
    for processes in "${@:3}"; do
        fresh "$1"
        merge "$processes" run
        assert_status 0
        diff expected <(reports)
        rm run/node-*
        diff expected <(reports)
    done
}

@test "a hang is reported alike after merges on any number of processes" {
    assert_merges_alike loop hang 0 2 3 7
    assert_contains "$stderr" "5 node files with 5 ranks into run/summary, on 7 processes in 3 steps"
}

@test "and so are a deadlock and a crash" {
    assert_merges_alike cycle deadlock 3
    assert_merges_alike crash crash 2
}

@test "and the findings of checks, whose places lie on two nodes" {
    assert_merges_alike mistakes type-mismatch 2
    assert_merges_alike garbled broken-flow 2
}

@test "and the findings of damaged and missing files" {
    cp -a "$BATS_FILE_TMPDIR/loop" "$BATS_FILE_TMPDIR/damaged"
    rm "$BATS_FILE_TMPDIR"/damaged/node-n1-*
    truncate -s 20 "$BATS_FILE_TMPDIR"/damaged/node-n4-*.strata
    assert_merges_alike damaged incomplete 3
    assert_contains "$stderr" "there is no record of 2 ranks"
}

@test "and two launches into one directory" {
    cp -a "$BATS_FILE_TMPDIR/crash" "$BATS_FILE_TMPDIR/twice"
    crowded
    record twice 3 -- "$(program examples/ring.c)"
    assert_merges_alike twice crash 3
}

@test "a hang whose culprit's file is cut short blames no other rank" {
    local culprit file
    fresh loop
    culprit=$(report run '.findings[0].ranks')
    file=$(echo run/node-n"$culprit"-*.strata)
    while truncate -s -401 "$file" && [ -s "$file" ]; do
        assert_equal "$(report run '[.findings[] | select(.kind == "hang" or .kind == "deadlock") | .ranks] | join(" ")')" "$culprit"
    done
}
