#!/usr/bin/env bats
# The ranks of a real job, each with addresses of its own, have the same common records.
# bats file_tags=once

load ../lib/common

@test "six ranks need no more common records than one" {
    crowded
    job "$STRATA" run --out run -- "$MPIRUN" -n 6 "$(program tests/core/programs/alike.c -fPIE -pie)"
    assert_status 0
    assert_equal "$(report run '[.findings, .run.missing_ranks]')" '[[],""]'

    # A header is STRA, format 1, kind 4, flags, the job and the key. There is a record of the
    # binaries, one of the chain, and one for each of the up to three sizes that a graph was saved at.
    local keys
    keys=$(cat run/*.strata | od -An -v -tx1 | tr -d ' \n' | grep -oE '53545241010004.{34}' | cut -c33- | sort -u | wc -l)
    ((keys >= 3 && keys <= 5)) || fail "there are $keys different records"
}
