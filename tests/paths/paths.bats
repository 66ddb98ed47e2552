#!/usr/bin/env bats
# The provider `paths`: each call's path is the one that an unwinder finds.

load ../lib/common

PROGRAMS=tests/paths/programs

# Usage: audited LIST RANKS COMMAND... Runs a job with the auditor after the modules of the list.
audited() {
    rm -rf run
    job "$STRATA" run --with "${1:+$1,}$(library $PROGRAMS/auditor.c)" --out run -- "$MPIRUN" -n "${@:2}"
    assert_status 0
}

@test "paths are exact with twin callers, alloca, aligned frames, recursion, signals and threads" {
    for level in -O0 -O2; do
        audited '' 1 "$(program $PROGRAMS/stacks.c $level -pthread)"
        assert_contains "$output" 'wrong=0 lost=0'
        assert_contains "$output" 'calls=5814 '
    done
}
