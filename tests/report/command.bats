#!/usr/bin/env bats
# The command line of `strata report`.
# bats file_tags=once
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr and output, in each test's shell

load ../lib/common

RECORDED=$ROOT/tests/report/recorded/format-1/finished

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

@test "outputs that would collide, or cannot be written, are refused" {
    refuses "--json and --csv both write to stdout" "$RECORDED" --json --csv -
    refuses "--sarif and --folded both write to out" "$RECORDED" --sarif out --folded out
    refuses "--csv is given twice" "$RECORDED" --csv one --csv two
    refuses "cannot write absent/out: No such file" "$RECORDED" --sarif absent/out
    refuses "cannot write /dev/full: No space" "$RECORDED" --csv /dev/full
    refuses "--source: 'absent' is not a folder" "$RECORDED" --source absent
    assert_equal "$(ls)" ""
}

@test "an empty or foreign directory is told from a run, with what was expected" {
    refuses ". is empty, and so holds no run: expected files named node-*.strata" .
    echo "This is no record, and it is longer than the header of one would be." | tee notes >summary
    refuses "no usable record: summary is damaged" .
    assert_contains "$stderr" "expected files named node-*.strata"
    mv summary node-mine.strata
    refuses "no usable record: node-mine.strata is damaged" .
    refuses "and not a file in it" node-mine.strata
    rm node-mine.strata
    cp -r "$RECORDED" "mon essai"
    refuses ". holds no run: expected files named" .
    assert_contains "$stderr" "its latest run is './mon essai'"
    refuses ". holds no run" "$RECORDED" --baseline .
    refuses "cannot read the run directory �[2J" $'\e[2J'
    refuses "'�[2J' is not a folder" "$RECORDED" --source $'\e[2J'
}
