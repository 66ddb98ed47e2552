#!/usr/bin/env bats
# The command line of `strata report`, on a run that the first release recorded. Every later release
# must open that run: never record it anew.
# bats file_tags=once
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr and output, in each test's shell

load ../lib/common

RECORDED=$ROOT/tests/report/recorded/format-1

@test "a run of format 1 opens" {
    assert_equal "$(report "$RECORDED" 'keys')" '["findings","format","profile","run","stacks"]'
    assert_equal "$(report "$RECORDED" '[.format, .findings, (.run | .ranks, .outcome, .missing_ranks)]')" \
        '[1,[],2,"finished",""]'
    assert_equal "$(report "$RECORDED" '.profile[] | select(.call == "MPI_Isend") |
        [.stack, .count, .bytes, (.seconds * 1e9 | round), .ranks, .where.object]')" \
        '["default",400,1600,80900,"0-1","/tmp/strata-sample/ring"]'

    job "$STRATA" report "$RECORDED"
    assert_status 0
    assert_contains "$output" "ring finished in"
    assert_contains "$output" "Time in MPI"
    assert_equal "$stderr" ""
}

@test "the help has examples" {
    job "$STRATA" report --help
    assert_status 0
    assert_contains "$output" "strata report run1 --json"
}

# Usage: refuses MESSAGE ARGUMENT...
refuses() {
    job "$STRATA" report "${@:2}"
    assert_status 2
    assert_contains "$stderr" "$1"
    assert_equal "$output" ""
}

@test "a mistake gives a message, status 2 and no report" {
    refuses "name a run directory"
    refuses "did you mean '--json'" "$RECORDED" --jsno
    refuses "unexpected argument 'other'" "$RECORDED" other
    refuses "'absent' is not a folder" "$RECORDED" --symbols absent
    refuses "absent: No such file or directory" absent --json
    refuses "expected files named node-*.strata" . --json
}

@test "a report that cannot be written is a failure" {
    # shellcheck disable=SC2016 # the inner shell expands them
    job sh -c '"$0" report "$1" --json >/dev/full' "$STRATA" "$RECORDED"
    assert_status 2
    assert_contains "$stderr" "cannot write the report"
}
