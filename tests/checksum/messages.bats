#!/usr/bin/env bats
# `checksum` on point-to-point messages, above a tool that stands for a faulty library.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

WAYS=tests/checksum/programs/ways.c
CASES=tests/checksum/programs/cases.c

setup() {
    common_setup
    crowded
    configure "module checksum" "module $(library tests/checksum/programs/faulty.c)"
}

# Usage: with_fault FAULT MPIRUN-ARGUMENT...
with_fault() {
    rm -rf run
    job env FAULT="$1" "$STRATA" run --out run -- "$MPIRUN" "${@:2}"
}

@test "a flipped bit is found for every way to send and receive, and nothing without one" {
    with_fault none -n 2 "$(program $WAYS)"
    assert_status 0
    read -r ways messages wrong <<<"$output"
    assert_equal "$wrong $(report run '[.findings, .run.coverage.messages.unchecked]')" '0 [[],0]'
    assert_contains "$stderr" "Checked: $(report run .run.coverage.messages.checked) of"

    with_fault data -n 2 "$(program $WAYS)"
    assert_equal "$output" "$ways $messages $messages"
    assert_equal "$(report run '[(.findings | length), ([.findings[].count] | add)]')" "[$ways,$messages]"
    assert_equal "$(report run '[.findings[] | [.kind, .severity, .blame, .ranks, .related[0].ranks,
        .sender, .receiver, .tag, .where.function == .related[0].function]] | unique')" \
        '[["corruption","error","library","1","0",0,1,7,true]]'
    assert_equal "$(report run '.findings[0] | [.call, .where.line, .related[0].call, .related[0].line]')" \
        "[\"MPI_Recv\",$(line_of $WAYS "the plain receive"),\"MPI_Send\",$(line_of $WAYS "the plain send")]"
    assert_contains "$stderr" "with MPI_Send on rank 0, at $ROOT/$WAYS:$(line_of $WAYS "the plain send")"
    run -1 "$STRATA" report run
}

@test "a large send's hash may follow it, and still finds the bit" {
    with_fault data -n 1 env STRATA_WITH=checksum "$(program $WAYS)" : -n 1 "$(program $WAYS)"
    read -r _ messages _ <<<"$output"
    assert_equal "$(report run '[([.findings[].count] | add), .run.coverage.messages.unchecked]')" "[$messages,0]"
}

@test "damage to any one byte of the header is reported with both lines" {
    with_fault header -n 2 "$(program $CASES)" repeats
    assert_equal "$(report run '.findings[] | [.kind, .count, .sender, .tag, .where.line, .related[0].line]')" \
        "[\"corruption\",100,0,40,$(line_of $CASES "repeated receive"),$(line_of $CASES "repeated send")]"
    assert_contains "$stderr" "damaged byte in the header"
}

@test "a probe's wrong status is the library's wrong result" {
    with_fault probe -n 2 "$(program $CASES)" probes
    assert_equal "$(report run '[.findings[] | [.call, .kind, .blame, .count]] | sort | .[]' | xargs)" \
        "$(printf '[MPI_%s,wrong-result,library,1]\n' Iprobe Mrecv Probe | xargs)"
    assert_contains "$stderr" "has source 0 and tag 9, where the standard requires source 0 and tag 8"
}

@test "a header past repair is reported, and no send is named from it" {
    with_fault wreck -n 2 "$(program $CASES)" repeats
    assert_equal "$(report run '.findings[] | [.kind, .count, .sender, .tag, .related]')" \
        '["corruption",100,0,40,[{"ranks":"0"}]]'
    assert_contains "$stderr" "damaged header"
}

@test "a status with a wrong count, source or tag is the library's wrong result" {
    for fault in count source tag; do
        with_fault $fault -n 2 "$(program $CASES)" repeats
        assert_equal "$(report run '.findings[] | [.kind, .blame, .ranks, .count]')" \
            '["wrong-result","library","1",100]'
        assert_contains "$stderr" "requires source 1, tag 40 and 8 bytes ($(report run .run.mpi))"
    done
}

@test "the send's line is found though its rank runs another program and is killed" {
    with_fault data -n 1 "$(program $CASES -O1 -no-pie -fno-inline)" repeats crash : \
        -n 1 "$(program $CASES)" repeats crash
    assert_failure
    assert_equal "$(report run '.findings[0] | [.kind, .ranks, .sender, .tag, .where.line, .related[0].line]')" \
        "[\"corruption\",\"1\",0,40,$(line_of $CASES "repeated receive"),$(line_of $CASES "repeated send")]"
}

@test "a program that spoils its own buffers is blamed, and correct look-alikes pass" {
    configure "module checksum"
    with_fault none -n 2 "$(program $CASES)" look-alikes changed overlap
    assert_status 0
    assert_equal "$(report run '[.findings[] | [.kind, .blame, .tag]]')" \
        '[["corruption","application",1],["corruption","application",2]]'
    assert_equal "$(report run '[.findings[0].related[0].line, .findings[1].where.line]')" \
        "[$(line_of $CASES "hasty send"),$(line_of $CASES "shared buffer")]"
    assert_contains "$stderr" "the program changed its send buffer"
}

@test "Fortran's messages keep their counts, and a fault has both its lines" {
    source=tests/checksum/programs/messages.f90
    with_fault none -n 2 "$(program $source)"
    assert_equal "$(xargs <<<"$output") $(report run .findings)" "5 5 900 900 []"
    with_fault data -n 2 "$(program $source)"
    assert_equal "$(report run '[(.findings | length), .findings[0].where.line, .findings[0].related[0].line]')" \
        "[2,$(line_of $source "first receive"),$(line_of $source "first send")]"
}
