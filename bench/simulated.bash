# What the benchmarks of simulated runs share. They source it after bench_start, and exit with `status`.
# shellcheck disable=SC2034 # the benchmarks use what is set here

status=0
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

divide() {
    awk -v a="$1" -v b="$2" -v format="${3:-%.2f}" 'BEGIN { printf format, a / b }'
}

# Usage: target LABEL FIGURE '<='|'>=' LIMIT
target() {
    local verdict=met
    awk "BEGIN { exit !($2 $3 $4) }" || verdict=MISSED status=1
    printf '  %-58s %8s   target %s %s: %s\n' "$@" $verdict
}
