#!/usr/bin/env bats
# The checks of `check` that compare ranks.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

PROGRAMS=tests/match/programs
RULES='signature|truncation|ready-send|never-received|order|root|operator|count|arguments|in-place|needs-.*'

setup() {
    common_setup
    napping
    configure "module check"
}

# Usage: checked RANKS NAME [ARGUMENT...]
checked() {
    rm -rf run
    job "$STRATA" run --out run -- "$MPIRUN" -n "$1" "$(program "$PROGRAMS/$2.c" -pthread)" "${@:3}"
}

# Usage: findings FILTER. Applies it to each finding of these checks.
findings() {
    report run ".findings[] | select(.rule // \"\" | test(\"^($RULES)\$\")) | $1"
}

# Usage: assert_marked NAME. The findings are those that the source's comments expect.
assert_marked() {
    assert_status 0
    diff <(findings '"\(.where.line) \(.kind) \(.severity) \(.rule) \(.ranks)"' | sort -n) \
        <(grep -n "" "$ROOT/$PROGRAMS/$1.c" | sed -nE "s/:.*\/\* expect( on $MPI)?:(.*) \*\/$/\2/p")
}

@test "wrong types, long messages, early ready sends and lost messages are found, and legal ones pass" {
    checked 2 messages
    assert_marked messages
    assert_equal "$(findings 'select(.sent == "3 x {MPI_INT, MPI_DOUBLE}") |
        [.expected, .related[0].ranks, .related[0].line]')" \
        "[\"3 x {MPI_DOUBLE, MPI_INT}\",\"0\",$(line_of $PROGRAMS/messages.c "the common send")]"
    assert_equal "$(findings 'select(.rule == "truncation") | .sent' | sort | xargs)" \
        "3 x MPI_INT 4000 x MPI_DOUBLE"
    assert_equal "$(findings 'select(.call == "MPI_Recv_init") | .count')" 3
}

@test "a truncation is written with both lines before the library or the program ends the job" {
    for words in receive "threads wait" handler; do
        way=${words#* }
        # shellcheck disable=SC2086 # one or two arguments
        checked 3 fatal $words
        assert_failure
        assert_equal "$(findings '[.kind, .ranks, .where.line, .related[0].line, .sent]')" \
            "[\"type-mismatch\",\"1\",$(line_of $PROGRAMS/fatal.c "case $way"),$(
                line_of $PROGRAMS/fatal.c "the long send"),\"4000 x MPI_INT\"]"
    done
}

@test "with threads, a fatal error of MPICH's keeps its message" {
    only_on mpich "it runs handlers under a lock"
    checked 3 fatal threads rank
    assert_contains "$stderr" "MPI_Comm_call_errhandler: Invalid rank"
    assert_lacks "$stderr" "Assertion"
    assert_failure
}

@test "a communicator that was never given a handler follows the world's, if it does without check" {
    only_on mpich "Open MPI's do not"
    job "$MPIRUN" -n 1 "$(program $PROGRAMS/handlers.c -pthread)"
    local bare=$output bare_status=$status
    checked 1 handlers
    assert_equal "$output" "$bare"
    assert_status "$bare_status"
}

@test "MPI_Abort leaves time for a hidden deadlock and an open receive" {
    checked 3 fatal abort
    assert_failure
    assert_equal "$(findings 'select(.rule != "count") | "\(.rule) \(.ranks) \(.where.line)"' | xargs)" \
        "signature 1 $(line_of $PROGRAMS/fatal.c "case unfinished") needs-buffering 0-1 $(
            line_of $PROGRAMS/fatal.c "case unsafe")"
}

@test "a send that the header may take past the eager limit is explained, and its truncation found" {
    only_on openmpi "the limit is Open MPI's"
    local limit=4096
    ! mpi_since openmpi 5 || limit=4120 # its own header is longer
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl_vader_eager_limit=$limit OMPI_MCA_btl_sm_eager_limit=$limit
    configure "module hang" "argument action abort" "module check"
    checked 3 fatal margin
    assert_equal "$(report run '[.run.outcome, .findings[].rule]')" '["finished","needs-buffering"]'
    printf '%s\n' "module piggyback" "argument raise-limits off" >>.pnmpi.conf
    checked 3 fatal margin
    assert_contains "$(report run '.findings[0] | .kind + ": " + .message')" \
        "4040 bytes, which the library might have buffered without Strata's header of 16;"
    checked 3 fatal overrun
    assert_equal "$(findings .sent)" "4040 x MPI_CHAR"
    assert_contains "$(report run '.findings[1].message')" "after a fatal error"
}

@test "a changed send buffer comes before the wrong data that it causes" {
    configure "module check" "module checksum" "module flow"
    checked 2 race
    assert_equal "$(report run '[.findings[] | .kind + " " + .ranks]')" '["buffer-race 0","broken-flow 1"]'
}

@test "every kind of difference between collectives names the minority" {
    configure "module check" "module $(library $PROGRAMS/swallow.c)"
    checked 4 collectives
    assert_marked collectives
    assert_contains "$(findings .message)" "rank 2 calls MPI_Finalize where rank 0 and 2 more call MPI_Barrier"
}

@test "a mismatch is written before the collective ends the job, and only once with checksum" {
    configure "module check" "module checksum"
    checked 3 fatal count
    assert_failure
    assert_equal "$(report run '[.findings[] | select(.kind == "collective-mismatch") |
        [.ranks, .where.line, .related[0].ranks]]')" \
        "[[\"1\",$(line_of $PROGRAMS/fatal.c "case count"),\"0,2\"]]"
}

@test "deadlocks that the library hides are warnings with their cycles, and the run ends" {
    checked 4 unsafe
    assert_marked unsafe
    assert_contains "$(findings '.related[0].line' | xargs printf ' %s ')" \
        " $(line_of $PROGRAMS/unsafe.c "the other send") "
}

@test "safe exchanges, wildcards, probes and threads get no finding" {
    checked 4 safe
    assert_marked safe
}

@test "one slip in a long run is found, and memory stays flat" {
    checked 3 long 12000
    assert_marked long
    # A sanitizer holds freed memory back.
    [ -n "$SANITIZER" ] || assert_equal "$(awk '$1 < 1024' <<<"$output" | wc -l)" 3
}

@test "the minority is right in a tree of several levels" {
    checked 12 long 20
    assert_marked long
}
