#!/usr/bin/env bats
# The ranks of a real job, each with addresses of its own, refer to the same common records.
# bats file_tags=once

load ../lib/common

# Usage: sharers SECTION. How many uncompressed frames, such as each rank's last, have the key that
# this section has in the file's last.
sharers() {
    local name keys
    name=$(printf %s "$1" | od -An -v -tx1 | tr -d ' \n')
    keys=$(cat run/*.strata | od -An -v -tx1 | tr -d ' \n' | grep -oE "${name}01.{8}80.{16}" | grep -oE '.{16}$')
    grep -c "$(tail -n 1 <<<"$keys")" <<<"$keys"
}

@test "ranks share their binaries, their chain and their state graph" {
    crowded
    job "$STRATA" run --out run -- "$MPIRUN" -n 4 "$(program tests/report/recorded/ring.c)"
    assert_status 0
    assert_equal "$(report run .findings)" '[]'
    local section
    for section in objects chain paths; do
        (($(sharers $section) >= 4)) || fail "the ranks do not share '$section'"
    done
}
