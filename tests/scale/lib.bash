# What the tests of `scale` share.
# shellcheck disable=SC2034 # the tests use them

PROGRAMS=tests/scale/programs
COVERAGE=-fsanitize-coverage=trace-pc

# Usage: record DIRECTORY RANKS COMMAND... SIZE is that for scale.size, if it is set.
record() {
    job "$STRATA" run --with "${WITH:-scale}" ${SIZE:+--set "scale.size=$SIZE"} --out "$1" -- \
        "$MPIRUN" -n "$2" "${@:3}"
}

# Usage: train PROGRAM. Records on 2, 4, 8 and 16 ranks, in directories of these names.
train() {
    local ranks
    napping
    for ranks in 2 4 8 16; do
        record "$ranks" "$ranks" "$1"
        assert_status 0
    done
}

# Usage: compared DIRECTORY BASELINES FLAG... Prints the report.
compared() {
    local baselines=() baseline
    for baseline in $2; do baselines+=(--baseline "$baseline"); done
    "$STRATA" report "$1" "${baselines[@]}" "${@:3}"
}

# Usage: found DIRECTORY BASELINES FILTER
found() {
    local baselines
    read -ra baselines <<<"$2"
    report "$1" "$3" "${baselines[@]/#/--baseline=}"
}
