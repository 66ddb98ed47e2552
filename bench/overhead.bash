# Measures what one module costs, side by side with the bare program and with the PMPI tools whose
# paths are in PEERS. A benchmark sets the module, or several with blanks between them, and its
# targets, and then sources this file.
# REPEATS is the number of rounds, BENCH_MPIS names the MPIs to use, and PROGRAMS has the paths of
# further programs to time, which are already built.
# shellcheck disable=SC2154 # the benchmark sets them

# shellcheck source=bench/lib.bash
source "${BASH_SOURCE[0]%/*}/lib.bash"
parts=("${@:2}")
[ $# -gt 1 ] || parts=(instructions memory pingpong lammps programs)
repeats=${REPEATS:-$repeats}
programs=()
for program in ${PROGRAMS:-}; do
    programs+=("$(realpath -e "$program")") || exit 2
done
examples=${LAMMPS_EXAMPLES:-/usr/share/lammps/examples}
bench_start "${1:-}"

results() {
    sed -n 's/^result //p'
}

time_pingpong() {
    bench_job "$1" 2 "$pingpong" "$bytes" | results
}

part_pingpong() {
    pingpong=$(bench_program pingpong) || exit 1
    for bytes in "${pingpong_bytes[@]}"; do
        echo "$MPI: $bytes-byte ping-pong, median (quartiles) of $repeats rounds; target $pingpong_target"
        interleave "$repeats" time_pingpong "${variants[@]}" >samples
        table_row '' 'ns one way' 'ratio to a bare job' 'ratio within the job'
        for i in "${!variants[@]}"; do
            table_row "${variants[i]}" "$(figures samples "$i" 1 | spread %.0f)" \
                "$(ratios samples "$i" 1 | spread %.3f)" "$(figures samples "$i" 2 | spread %.3f)"
        done
    done
}

# Prints the seconds of LAMMPS's own loop, and of the whole command.
time_lammps() {
    local began=$EPOCHREALTIME
    bench_job "$1" 2 lmp -in "$examples/$example/in.$example" -log none >lammps.out
    awk -v began="$began" -v ended="$EPOCHREALTIME" \
        '/^Loop time of/ { loop += $4 } END { print loop, ended - began }' lammps.out
}

part_lammps() {
    if ! links_mpi "$(command -v lmp)" || [ ! -d "$examples" ]; then
        echo "$MPI: no LAMMPS with examples for this MPI"
        return
    fi
    for example in melt crack; do
        echo "$MPI: LAMMPS $example on 2 ranks, median (quartiles) of $repeats rounds; target $application_target"
        interleave "$repeats" time_lammps "${variants[@]}" >samples
        table_row '' 'seconds in the loop' 'ratio of the loop' 'with launch and report'
        for i in "${!variants[@]}"; do
            table_row "${variants[i]}" "$(figures samples "$i" 1 | spread %.3f)" \
                "$(ratios samples "$i" 1 | spread %.3f)" "$(ratios samples "$i" 2 | spread %.3f)"
        done
    done
}

# Prints the seconds that a program states as the NAS benchmarks do, else those of the whole command.
time_program() {
    local began=$EPOCHREALTIME
    bench_job "$1" 2 "$program" >program.out
    awk -v began="$began" -v ended="$EPOCHREALTIME" \
        '/Time in seconds *=/ { own = $NF } END { print (own > 0 ? own : ended - began) }' program.out
}

part_programs() {
    for program in "${programs[@]}"; do
        links_mpi "$program" || continue
        echo "$MPI: ${program##*/} on 2 ranks, median (quartiles) of $repeats rounds; target $application_target"
        interleave "$repeats" time_program "${variants[@]}" >samples
        table_row '' seconds ratio
        for i in "${!variants[@]}"; do
            table_row "${variants[i]}" "$(figures samples "$i" 1 | spread %.3f)" \
                "$(ratios samples "$i" 1 | spread %.3f)"
        done
    done
}

# Prints the instructions of one round of each pattern in calls.c.
count_instructions() {
    local rounds=1000
    rm -f callgrind.out*
    bench_job "$1" 1 valgrind --tool=callgrind --callgrind-out-file=callgrind.out \
        --collect-atstart=no --toggle-collect=counted --dump-after=counted "$calls" $rounds >/dev/null
    awk -v rounds=$rounds '/^totals:/ { printf "%.0f ", $2 / rounds }' callgrind.out.?
}

part_instructions() {
    if ! command -v valgrind >/dev/null; then
        echo "$MPI: no valgrind to count instructions with"
        return
    fi
    echo "$MPI: instructions per pattern; for tools, those added"
    calls=$(bench_program calls) || exit 1
    interleave 1 count_instructions "${variants[@]}" >samples
    printf '  %-14s %10s %10s %10s %10s %20s\n' '' Comm_rank Recv Sendrecv Allreduce Irecv+Isend+Waitall
    for i in "${!variants[@]}"; do
        awk -v variant="$i" -v name="${variants[i]##*/}" '
            $2 == variant { printf "  %-14s %10d %10d %10d %10d %20d\n", name, $3 - bare[3],
                            $4 - bare[4], $5 - bare[5], $6 - bare[6], $7 - bare[7] }
            $2 == 0 { split($0, bare, " ") }' samples
    done
}

peak_memory() {
    for rounds in 20000 200000; do
        bench_job "$1" 1 "$calls" $rounds | results
    done | xargs
}

part_memory() {
    echo "$MPI: peak KiB, median (quartiles) of 3 rounds"
    calls=$(bench_program calls) || exit 1
    interleave 3 peak_memory "${variants[@]}" >samples
    table_row '' '148,000 calls' '1,480,000 calls'
    for i in "${!variants[@]}"; do
        table_row "${variants[i]}" "$(figures samples "$i" 1 | spread %.0f)" \
            "$(figures samples "$i" 2 | spread %.0f)"
    done
}

for part in "${parts[@]}"; do
    declare -F "part_$part" >/dev/null || { echo "$0: no part is named '$part'" >&2 && exit 2; }
    for mpi in "${MPIS[@]}"; do
        use_mpi "$BUILD" "$mpi" || exit 2
        read -ra variants <<<"bare $module"
        mapfile -t -O ${#variants[@]} variants < <(bench_peers)
        "part_$part"
        echo
    done
done
