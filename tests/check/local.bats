#!/usr/bin/env bats
# The checks that one rank makes by itself, and those of one-sided communication.
# shellcheck disable=SC2154 # common.bash sets them

load ../lib/common
load local

P=tests/check/programs

# Usage: refused RANKS SOURCE [FLAG...]
refused() {
    WITH=$(library $P/refuser.c) checked "$1" "$(program "${@:2}")"
}

@test "wrong arguments are found at their lines, and legal look-alikes pass" {
    refused 2 $P/arguments.c
    assert_marked $P/arguments.c
    assert_equal "$(finding freed-handle '[.kind, .ranks, .call, .related[0].line]')" \
        "[\"invalid-argument\",\"0-1\",\"MPI_Comm_size\",$(line_of $P/arguments.c 'the free')]"
    assert_equal "$(finding rank .message)" 'MPI_Send: the destination is 2, but the ranks are 0 to 1'
}

@test "buffers in flight are guarded, and leaks are placed where they were made" {
    checked 1 "$(program $P/flights.c)"
    assert_marked $P/flights.c
    assert_equal "$(finding changed '[.kind, .related[0].line]')" \
        "[\"buffer-race\",$(line_of $P/flights.c 'the wait')]"
    assert_equal "$(finding overlap '.related[0].line')" "$(line_of $P/flights.c 'the first receive')"
    assert_equal "$(finding communicator '[.kind, .count]')" '["leak",3]'
    assert_equal "$(report run '.findings[] | select(.message | test("overwrote")) | .related[0].line')" \
        "$(line_of $P/flights.c 'the overwriter')"
}

@test "exactly the receives that share a byte with a pending one are found, whatever their shapes" {
    checked 1 "$(program $P/shapes.c)"
    assert_status 0
    [ "$output" -gt 1000 ] && [ "$output" -lt 5000 ] || fail "$output of 6000 is no test"
    assert_equal "$(report run '[([.findings[].kind] | unique), ([.findings[].count] | add)]')" \
        "[[\"buffer-race\"],$output]"
}

@test "one-sided calls are held to their epochs, bounds and each other" {
    refused 3 $P/windows.c
    assert_marked $P/windows.c
    local put
    put=$(line_of $P/windows.c 'the first put')
    assert_equal "$(report run ".findings[] | select(.related[0].line == $put) | [.kind, .ranks, .target]")" \
        '["buffer-race","1-2",0]'
    assert_equal "$(finding window-bounds .kind)" buffer-overrun
}

@test "a write to the buffer of a pending MPI_Get is found" {
    checked 2 "$(program $P/endings.c)" fetch
    assert_equal "$(report run '[.findings[] | [.kind, .where.line]] | unique')" \
        "[[\"buffer-race\",$(line_of $P/endings.c 'the spoilt get')]]"
}

@test "each thread level forbids its own" {
    local level mark lines
    local -A wanted=([single]='the start;in turn;apart;together' [funneled]='in turn;apart;together'
        [serialized]='apart;together' [multiple]='together')
    for level in "${!wanted[@]}"; do
        rm -rf run
        WITH=$(library $P/refuser.c) checked 2 "$(program $P/threads.c -fopenmp)" "$level"
        assert_status 0
        lines=$(tr ';' '\n' <<<"${wanted[$level]}" | while read -r mark; do line_of $P/threads.c "$mark */"; done)
        assert_equal "$level $(report run '[.findings[].where.line] | sort | .[]')" "$level $lines"
    done
}

@test "a finding is written before the library ends the job" {
    checked 2 "$(program $P/endings.c)" fatal
    assert_failure
    assert_equal "$(report run '.findings[0] | [.kind, .severity, .blame, .ranks, .where.line]')" \
        "[\"invalid-argument\",\"error\",\"application\",\"1\",$(line_of $P/endings.c 'the bad send')]"
}

@test "a program that handles errors gets the library's own" {
    checked 2 "$(program $P/endings.c)" returned
    assert_status 0
    assert_equal "$output" MPI_ERR_RANK
    assert_equal "$(report run '[.findings[].rule]')" '["rank"]'
}

@test "a missing MPI_Finalize is a leak at MPI_Init" {
    checked 1 "$(program $P/endings.c)" unfinalized
    assert_equal "$(report run '[.findings[] | [.kind, .rule, .where.line]]')" \
        "[[\"leak\",\"finalize\",$(line_of $P/endings.c 'the start')]]"
}

@test "a handle that a PMPI_ call has made gets no error" {
    checked 1 "$(program $P/endings.c)" unseen
    assert_status 0
    assert_equal "$(report run '[.findings[] | select(.severity == "error")]')" '[]'
}

@test "Fortran is checked at its own lines" {
    checked 2 "$(program $P/local.f90)"
    assert_marked $P/local.f90
}
