# What the benchmarks share. A benchmark sources it, and calls bench_start.
# shellcheck disable=SC2034 # the benchmarks use what is set here

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/..")
# shellcheck source=scripts/mpi.bash
source "$ROOT/scripts/mpi.bash"
export LC_ALL=C

# Usage: bench_start BUILD. Sets BUILD, STRATA, MPIS and PEER_PATHS, and enters a scratch folder.
bench_start() {
    local peer
    if [ ! -f "${1:-}/found.mk" ]; then
        echo "usage: $0 BUILD, a tree that make has built" >&2
        exit 2
    fi
    BUILD=$(realpath "$1")
    STRATA=$BUILD/bin/strata
    read -ra MPIS <<<"${BENCH_MPIS:-$(sed -n 's/^MPICC_\([a-z]*\)=.*/\1/p' "$BUILD/found.mk" | xargs)}"
    PEER_PATHS=()
    for peer in ${PEERS:-}; do
        PEER_PATHS+=("$(realpath -e "$peer")") || exit 2
    done
    WORK=$(mktemp -d)
    trap 'rm -rf "$WORK"' EXIT
    cd "$WORK" || exit 2
}

# Prints the peers that were built for the MPI in use, one a line.
bench_peers() {
    local peer
    for peer in "${PEER_PATHS[@]}"; do
        ! links_mpi "$peer" || echo "$peer"
    done
}

# Usage: bench_program NAME [FLAG...]. Builds bench/NAME.c for the MPI in use, and prints its path.
bench_program() {
    "$MPICC" -O2 -g -w -D_GNU_SOURCE "$ROOT/bench/$1.c" "${@:2}" -o "$WORK/$1-$MPI" >&2 &&
        echo "$WORK/$1-$MPI"
}

# Usage: bench_job VARIANT RANKS COMMAND... Prints the job's output, or ends the benchmark.
# A variant is "bare", the path of a PMPI tool to preload, or a list for `strata run --with`.
bench_job() {
    local launch=(timeout -k 5 "${BENCH_SECONDS:-600}" "$MPIRUN" --bind-to core -n "$2")
    case $1 in
    bare) launch+=(env) ;;
    /*) launch+=(env LD_PRELOAD="$1") ;;
    *) launch=("$STRATA" run --with "$1" --out "$WORK/run" -- "${launch[@]}" env) ;;
    esac
    rm -rf "$WORK/run"
    # The loader only warns of a library that it cannot preload, and the tool would then seem free.
    if ! "${launch[@]}" "${@:3}" 2>"$WORK/stderr" </dev/null ||
        grep -q 'cannot be preloaded' "$WORK/stderr"; then
        echo "$0: failed: ${launch[*]} ${*:3}" >&2
        cat "$WORK/stderr" >&2
        kill $$ # from a command substitution too
    fi
}

# Usage: interleave REPEATS FUNCTION VARIANT... Calls FUNCTION VARIANT, which prints numbers on one
# line, for all variants in turn and each round from another first. Prints "ROUND INDEX NUMBER...".
interleave() {
    local repeats=$1 measure=$2 variants=("${@:3}") round step index
    for ((round = 0; round < repeats; round++)); do
        for ((step = 0; step < ${#variants[@]}; step++)); do
            index=$(((round + step) % ${#variants[@]}))
            echo "$round $index $("$measure" "${variants[index]}")"
        done
    done
}

# Usage: figures FILE INDEX N. From interleave's output, one variant's Nth number in each round.
figures() {
    awk -v variant="$2" -v n="$3" '$2 == variant { print $(n + 2) }' "$1"
}

# Usage: ratios FILE INDEX N. The same, each divided by the first variant's of that round.
ratios() {
    paste <(figures "$1" "$2" "$3") <(figures "$1" 0 "$3") | awk '{ print $1 / $2 }'
}

# Usage: spread FORMAT <NUMBERS. Prints the median, and the quartiles in brackets.
spread() {
    sort -g | awk -v format="$1" '
        function at(share,    place, below) {
            place = 1 + share * (NR - 1)
            below = int(place)
            return value[below] + (place - below) * (value[below + 1] - value[below])
        }
        { value[NR] = $1 }
        END { printf format " (" format "-" format ")", at(0.5), at(0.25), at(0.75) }'
}

# Usage: table_row LABEL CELL... A path is shown by its last part.
table_row() {
    printf '  %-14s' "${1##*/}"
    printf ' %24s' "${@:2}"
    echo
}
