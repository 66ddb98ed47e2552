#!/usr/bin/env bats
# A short seeded pass of each fuzz target, and the inputs that `make fuzz` once failed on.
# bats file_tags=once

load ../lib/common

TARGETS=$BUILD/unit/tests/fuzz

@test "mutants of real records and summaries give a report or none, and never a crash" {
    "$ROOT/tests/fuzz/seeds" "$BUILD" seeds broken-flow deadlock
    job "$TARGETS/records" 20 "$PWD"/seeds/{records,summary}/*
    assert_status 0
}

@test "mutants of configurations give a plan or one message" {
    job "$TARGETS/config" 200 "$ROOT"/tests/fuzz/cases/config/*
    assert_status 0
}
