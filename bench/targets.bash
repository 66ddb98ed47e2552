# Holds figures to their targets. A benchmark that sources it exits with `status`.
# shellcheck disable=SC2034 # the benchmarks use it

status=0

divide() {
    awk -v a="$1" -v b="$2" -v format="${3:-%.2f}" 'BEGIN { printf format, a / b }'
}

# Usage: target LABEL FIGURE '<='|'>=' LIMIT
target() {
    local verdict=met
    awk "BEGIN { exit !($2 $3 $4) }" || verdict=MISSED status=1
    printf '  %-58s %8s   target %s %s: %s\n' "$@" $verdict
}
