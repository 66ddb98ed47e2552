# What the tests of the built-in modules share.
# shellcheck disable=SC2154 # set by ../lib/common.bash

PROGRAMS=tests/modules/programs

# Usage: stacked RANKS PROGRAM [ARGUMENT...]. A job under ./.pnmpi.conf, recording in ./run.
stacked() {
    job "$STRATA" run --config .pnmpi.conf --out run -- "$MPIRUN" -n "$@"
}

# Usage: profiled RANKS NAME [FLAG...]. Runs one of our programs under `profile`, to a good end.
profiled() {
    configure 'module profile'
    stacked "$1" "$(program "$PROGRAMS/$2" "${@:3}")"
    assert_status 0
}

# Prints "CALL LINE COUNT BYTES" for each row of the profile in ./run.
profile_rows() {
    report run '.profile[] | "\(.call) \(.where.line) \(.count) \(.bytes)"' | sort
}

# The profile has exactly the rows that the program wrote in its ledgers.
assert_profile_matches_ledger() {
    local expected
    expected=$(awk '{ count[$1 " " $2]++; bytes[$1 " " $2] += $3 }
        END { for (key in count) print key, count[key], bytes[key] }' ledger.* | sort)
    [ -n "$expected" ] || fail "the program left no ledger"
    diff <(echo "$expected") <(profile_rows)
}

# Usage: assert_row CALL NAME MARK COUNT BYTES. The row of the line that holds the mark.
assert_row() {
    assert_contains "$(profile_rows)"$'\n' "$1 $(line_of "$PROGRAMS/$2" "$3") $4 $5"$'\n'
}
