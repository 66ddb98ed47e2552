#!/usr/bin/env bats
# bats file_tags=once
# Suppressions files.
# shellcheck disable=SC2154 # common.bash sets them

load ../lib/common

SOURCE=tests/check/programs/flights.c

setup_file() {
    export RECORDED=$BATS_FILE_TMPDIR
    cd "$RECORDED" || return
    echo 'kind=leak  # known' >known.txt
    timeout -k 5 120 "$STRATA" run --with check --set check.suppressions=known.txt --out run -- \
        "$MPIRUN" -n 1 "$(program $SOURCE)" </dev/null 2>stderr
}

# Usage: with_rules LINE...
with_rules() {
    printf '%s\n' "$@" >rules.txt
    job "$STRATA" report "$RECORDED/run" --json --set check.suppressions=rules.txt
}

left() {
    jq -c "$1" <<<"$output"
}

@test "the file that a job names silences findings from any folder, and the report counts them" {
    assert_equal "$(report "$RECORDED/run" '[([.findings[].kind] | unique), .run.suppressed]')" \
        '[["buffer-race"],7]'
    assert_contains "$(cat "$RECORDED/stderr")" 'Suppressed: 7 findings (0 errors) by /'
    job "$STRATA" report "$RECORDED/run" --json --set check.suppressions=
    assert_equal "$(left '[(.findings | length), .run.suppressed]')" '[13,null]'
}

@test "a rule silences only what matches all its words" {
    local line
    line=$(line_of $SOURCE 'warning: same-buffer')
    with_rules "file=programs/fl*.c line=$line" 'call=MPI_Comm_* function=leaks' \
        'kind=buffer-* rule=changed function=leaks' 'file=lights.c' '"message=*overwrote its*"' \
        "line=$((line + 1))-$((line + 2))"
    assert_status 1
    assert_equal "$(left '[.suppressions[] | [.line, .findings]]')" '[[1,1],[2,2],[3,0],[4,0],[5,1],[6,1]]'
    assert_equal "$(left '.findings | length')" 8
}

@test "a silenced error does not fail the report" {
    with_rules 'kind=buffer-race'
    assert_status 0
    assert_equal "$(left '[.findings[].kind] | unique')" '["leak"]'
}

@test "a bad rule is refused with its file and line" {
    local rule
    local -A causes=([leak]='is not KEY=PATTERN' [knd=leak]="unknown key 'knd'"
        [kind=leek]='no finding has the kind' [line=9-3]='is not a line' ['"file=a b']='not closed'
        ['file=a file=b']='given twice')
    for rule in "${!causes[@]}"; do
        with_rules '# a comment' "$rule"
        assert_status 2
        assert_contains "$stderr" 'rules.txt:2: '
        assert_contains "$stderr" "${causes[$rule]}"
    done
}

@test "a recorded file that has gone bad silences nothing, and says so" {
    printf 'kind=leak\nkind\n' >"$RECORDED/known.txt"
    job "$STRATA" report "$RECORDED/run" --json
    echo 'kind=leak' >"$RECORDED/known.txt"
    assert_equal "$(left '[.findings[] | select(.kind == "leak")] | length')" 7
    assert_contains "$(left '.findings[] | select(.kind == "incomplete") | .message')" 'known.txt:2: '
}

@test "a missing file stops the job before it computes" {
    job "$STRATA" run --with check --set check.suppressions=none.txt --out run -- \
        "$MPIRUN" -n 1 "$(program $SOURCE)"
    assert_failure
    assert_contains "$stderr" 'none.txt: No such file'
}
