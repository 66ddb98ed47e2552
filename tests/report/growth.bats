#!/usr/bin/env bats
# A run against a baseline of the program before an edit.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets output

load lib

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    export RUNS=$BATS_FILE_TMPDIR
    cp "$(program tests/report/programs/edited.c)" "$RUNS/old"
    record_in "$RUNS/before" default "$RUNS/old"
    record_in "$RUNS/after" default "$(program tests/report/programs/edited.c -DEDITED)"
}

# Times are left out, as a busy machine changes them.
changes() {
    report "$RUNS/after" '[.comparisons[0].sites[] | select(.change != "shrank" and .grew != ["seconds"]) |
        [.call, .change, (.grew // [] | map(select(. != "seconds")))[], .baseline.count, .count]] | sort' \
        --baseline "$RUNS/before"
}

CHANGES='[["MPI_Allreduce","vanished",1,0],["MPI_Barrier","grew","count",10,30],["MPI_Bcast","grew","bytes",1,1],["MPI_Scan","new",null,1]]'

@test "call sites that grew, came and went are told from those that only moved" {
    assert_equal "$(changes)" "$CHANGES"
    assert_equal "$(report "$RUNS/after" '[.findings, ([.profile[] | select(.baseline) |
        .where.line - .baseline.where.line] | unique)]' --baseline "$RUNS/before")" '[[],[12]]'

    job "$STRATA" report "$RUNS/after" --baseline "$RUNS/before" --csv growth.csv
    assert_status 0
    [[ $output =~ grew\ +MPI_Barrier\ +30\ \(3\.0x\).*edited.c:[0-9]+\ in\ main,\ was\ line ]]
    [[ $output =~ new\ +MPI_Scan && $output =~ vanished\ +MPI_Allreduce ]]
    run csv_rows growth.csv call change baseline_bytes bytes
    assert_contains "$output" '["MPI_Bcast","grew","64","256"]'
    assert_contains "$output" '["MPI_Allreduce","vanished","4","0"]'
}

@test "a baseline whose binary is gone is paired by its figures, unless its lines were kept" {
    rm "$RUNS/old"
    assert_equal "$(report "$RUNS/after" '[.profile[].baseline | values | [.guessed, .where.line > 0]] | unique' \
        --baseline "$RUNS/before")" '[[null,true]]'
    rm "$RUNS/before/.lines"
    assert_equal "$(changes)" "$CHANGES"
    assert_contains "$("$STRATA" report "$RUNS/after" --baseline "$RUNS/before")" "paired by their calls and figures"
}
