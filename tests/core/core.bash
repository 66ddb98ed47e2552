# What the core's tests share.
# shellcheck disable=SC2154 # bats sets output

load ../lib/common

# Usage: counter NAME [FLAG...]. Prints the path of a counting tool.
counter() {
    library tests/core/tools/counter.c "-DNAME=\"$1\"" "${@:2}"
}

barriers() {
    program tests/core/programs/barriers.c "$@"
}

# Usage: stack PATH... Configures these layers, from the top down.
stack() {
    configure "${@/#/module }"
}

# Usage: between TOOL. Configures two instances of the tool between two plain counters.
between() {
    stack "$(counter top)" "$1" "$1" "$(counter bottom)"
}

# Every layer of `between` saw the three barriers, and no other's report.
assert_all_counted() {
    assert_status 0
    assert_equal "$(grep barriers <<<"$output")" "$(printf '%s: 3 barriers, 0 allreduces\n' top tool tool bottom)"
}

# Prints each call of the profile in ./run with its count, sorted, on one line.
calls() {
    report "${1:-run}" '.profile | group_by(.call) | map("\(.[0].call[4:])=\(map(.count) | add)") | join(" ")'
}

# Usage: count_of CALL
count_of() {
    report run "[.profile[] | select(.call == \"$1\") | .count] | add // 0"
}

# Usage: assert_fortran_seen RUN. programs/callers.F90 ran on 2 ranks, under `top` and `profile`.
assert_fortran_seen() {
    assert_status 0
    assert_contains "$output" "result ${SUM-3}"
    assert_contains "$output" " 0 1 0 1 3 5"
    assert_contains "$output" "top: 1 barriers, 1 allreduces"
    assert_equal "$(calls "$1")" "$(printf '%s=2\n' Allreduce Barrier Cart_create Cart_rank Comm_free \
        Comm_rank Comm_size Finalize Gatherv Init Irecv Pcontrol Send Wait Wtime | xargs)"
    assert_equal "$(report "$1" '.profile[] | select(.call == "MPI_Barrier") | .where.line')" \
        "$(line_of tests/core/programs/callers.F90 '! BARRIER')"
}
