# What the benchmarks of simulated runs share. They source it after bench_start, and exit with `status`.
# shellcheck disable=SC2034 # the benchmarks use what is set here

# shellcheck source=bench/targets.bash
source "$ROOT/bench/targets.bash"
cc -O2 -D_GNU_SOURCE -I"$ROOT" "$ROOT/bench/inflate.c" -lz -o inflate || exit 1
cc -O2 "$ROOT/bench/usage.c" -o usage || exit 1

# Usage: simulate SHAPE DIR RANKS [OPTION...]. Sets `planted`.
simulate() {
    rm -rf "$2"
    planted=$("$ROOT/bench/simulator/simulate" "$BUILD" "$1" "$2" --ranks "$3" --jobs "$(nproc)" "${@:4}") || exit 1
}

# Usage: measure COMMAND... Sets `seconds` of the processor and peak `mib`. The output is in ./out.
measure() {
    # shellcheck disable=SC2016 # for the inner shell
    read -r _ seconds mib < <(./usage bash -c '"$@" >out; [ $? -le 1 ]' - "$@" | tail -1) || exit 1
    seconds=$(printf %.2f "$seconds") mib=$((mib / 1024))
}

# Usage: growth_target SMALL LARGE. Their ranks differ by a factor of ten. Ten small reports run beside
# the large one, so that a machine whose speed drifts affects both alike.
growth_target() {
    local small beside
    # shellcheck disable=SC2016 # for the inner shell
    ./usage bash -c 'for _ in {1..10}; do "$@" >/dev/null; done; true' - "$STRATA" report "$1" >ten &
    beside=$!
    measure "$STRATA" report "$2"
    wait $beside
    read -r _ small _ < <(tail -1 ten)
    target 'time for ten times the ranks' "$(awk "BEGIN { printf \"%.2f\", 10 * $seconds / $small }")" '<=' 12
}

# Usage: expect_named RANKS. The first finding of ./out is about just those.
expect_named() {
    head -1 out | grep -qE "^error: [a-z]+: (only )?ranks? $1 " && return
    echo "  MISSED: the report does not name $1" && head -8 out
    status=1
}

# Usage: weigh SHAPE DIR RANKS LABEL. A row for the report of a hang; sets `baseline` too.
weigh() {
    measure ./inflate all "$2"/*.strata
    baseline=$seconds
    LINES=24 COLUMNS=80 measure "$STRATA" report "$2"
    printf '  %-20s %9s %12s %10s %10s %7s %6s\n' "$4" "$3" \
        "$(($(du -bs "$2" | cut -f1) / $3))" "$baseline" "$seconds" "$(divide "$seconds" "$baseline")" "$mib"
    case $1 in
    cycle) expect_named "$planted-$((planted + 1))" ;;
    ring) expect_named "0-$(($3 - 1))" ;;
    knots) expect_named 0 ;;
    *) expect_named "$planted" ;;
    esac
}

weighing_head() {
    echo "simulated hangs, 128 ranks a node; processor seconds, with the files in the page cache"
    printf '  %-20s %9s %12s %10s %10s %7s %6s\n' shape ranks 'bytes a rank' inflate report ratio MiB
}
