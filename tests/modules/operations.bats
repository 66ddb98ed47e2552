#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output and stderr

load ../lib/common
load lib

# Usage: observed RANKS NAME [FLAG...]. Runs a program under the observer, which checks the order of
# events, with `profile` and a tool that notes every call below it.
observed() {
    local counter=$BATS_RUN_TMPDIR/counter-$MPI.so
    [ -e "$counter" ] || awk -f "$ROOT/$PROGRAMS/counter.awk" "$BUILD/gen/$MPI/prototypes.tsv" |
        "$MPICC" -w -shared -fPIC -I"$ROOT" -x c - -o "$counter"
    configure "module $(library "$PROGRAMS/observer.c")" 'module profile' "module $counter"
    stacked "$1" "$(program "$PROGRAMS/$2" "${@:3}")"
    assert_status 0
    assert_lines "$(cat observed.*)" 'alive at the end: 0' "$1"
    assert_lacks "$(cat observed.*)" 'pending in MPI_Finalize'
}

assert_tool_below_saw_the_ledger() {
    diff <(cut -d ' ' -f 1 ledger.* | sort | uniq -c) <(sort counted.* | uniq -c)
}

# Usage: assert_observed RANK <<<LINES
assert_observed() {
    local line
    while read -r line; do
        grep -qxF -- "$line" "observed.$1" || fail "rank $1 lacks: $line" "$(sort -u "observed.$1")"
    done
}

@test "messages are followed through every Wait and Test, and tools below see only the program" {
    observed 2 messages.c
    assert_tool_below_saw_the_ledger
    for call in Wait Waitall Waitany Waitsome Test Testall Testany Testsome Request_get_status; do
        assert_observed 0 <<<"MPI_Irecv MPI_Irecv..MPI_$call done world receive(peer 1 tag 1 100 = 400 bytes) arrived 20"
    done
    assert_observed 0 <<'LINES'
MPI_Ssend MPI_Ssend..MPI_Ssend done world send(peer 1 tag 0 3 = 12 bytes) arrived 0
MPI_Send MPI_Send..MPI_Send done world arrived 0
MPI_Sendrecv MPI_Sendrecv..MPI_Sendrecv done world send(peer 1 tag 0 7 = 28 bytes) receive(peer 1 tag 0 99 = 396 bytes) arrived 28
MPI_Recv_init MPI_Startall..MPI_Waitall done world receive(peer 1 tag 3 100 = 400 bytes) arrived 16
MPI_Send_init MPI_Start..MPI_Wait done world send(peer 1 tag 3 4 = 16 bytes) arrived 0
pending in MPI_Cancel: MPI_Irecv
MPI_Irecv MPI_Irecv..MPI_Wait cancelled world receive(peer 1 tag 99 100 = 400 bytes) arrived 0
MPI_Issend MPI_Issend..MPI_Request_free unknown world send(peer 1 tag 4 11 = 44 bytes) arrived 0
MPI_Mrecv MPI_Mrecv..MPI_Mrecv done world receive(peer 1 tag 5 100 = 400 bytes) arrived 52
MPI_Imrecv MPI_Imrecv..MPI_Waitall done world receive(peer 1 tag 5 100 = 400 bytes) arrived 52
MPI_Irecv MPI_Irecv..MPI_Waitall done receive(peer 1 tag 6 9 = 108 bytes) arrived 24
LINES
    assert_lines "$(cat observed.0)" 'MPI_Isend..MPI_Waitall done world send(peer 1 tag 2 1 = 4' 200
    assert_lines "$(cat observed.0)" 'pending in MPI_Cancel' 1
}

@test "of two sends with one handle, each completes in the call that waits for its variable" {
    observed 2 twins.c
    assert_observed 0 <<'LINES'
MPI_Isend MPI_Isend..MPI_Wait done world send(peer 1 tag 2 1 = 4 bytes) arrived 0
MPI_Isend MPI_Isend..MPI_Waitall done world send(peer 1 tag 1 1 = 4 bytes) arrived 0
MPI_Isend MPI_Isend..MPI_Waitany done world send(peer 1 tag 3 1 = 4 bytes) arrived 0
LINES
}

@test "a collective is described as each rank takes part in it" {
    observed 3 collectives.c
    assert_tool_below_saw_the_ledger
    assert_observed 0 <<'LINES'
MPI_Bcast MPI_Bcast..MPI_Bcast done world receive(5 = 20 bytes) arrived 20
MPI_Reduce MPI_Reduce..MPI_Reduce done world send(in place at 0 6 = 24 bytes) receive(6 = 24 bytes) arrived 24
MPI_Gatherv MPI_Gatherv..MPI_Gatherv done world send(1 = 4 bytes) arrived 0
MPI_Exscan MPI_Exscan..MPI_Exscan done world send(in place at 0 3 = 12 bytes) arrived 0
MPI_Neighbor_alltoallv MPI_Neighbor_alltoallv..MPI_Neighbor_alltoallv done send(2,2 = 8 bytes) receive(2,2 = 8 bytes) arrived 8
MPI_Gather MPI_Gather..MPI_Gather done inter receive(2 = 8 bytes) arrived 8
LINES
    assert_observed 1 <<'LINES'
MPI_Bcast MPI_Bcast..MPI_Bcast done world send(5 = 20 bytes) arrived 0
MPI_Gatherv MPI_Gatherv..MPI_Gatherv done world send(in place at 10 2 = 8 bytes) receive(1,2,3 = 24 bytes) arrived 24
MPI_Scatter MPI_Scatter..MPI_Scatter done world send(3,3,3 = 36 bytes) receive(in place at 3 3 = 12 bytes) arrived 12
MPI_Reduce_scatter MPI_Reduce_scatter..MPI_Reduce_scatter done world send(1,2,3 = 24 bytes) receive(2 = 8 bytes) arrived 8
MPI_Ialltoallw MPI_Ialltoallw..MPI_Waitall done world send(2,2,2 = 26 bytes) receive(2,2,2 = 24 bytes) arrived 24
MPI_Bcast MPI_Bcast..MPI_Bcast done inter arrived 0
LINES
    assert_observed 2 <<<'MPI_Alltoallv MPI_Alltoallv..MPI_Alltoallv done inter send(1,2 = 12 bytes) receive(3,3 = 24 bytes) arrived 24'
}

@test "one-sided operations complete at their synchronisation, and file accesses at their end" {
    observed 2 windows_and_files.c
    assert_tool_below_saw_the_ledger
    assert_observed 0 <<'LINES'
MPI_Put MPI_Put..MPI_Win_fence done send(peer 1 tag 0 3 = 12 bytes) arrived 0
MPI_Get_accumulate MPI_Get_accumulate..MPI_Win_flush done send(peer 1 tag 0 4 = 16 bytes) receive(peer 1 tag 0 4 = 16 bytes) arrived 16
MPI_Get_accumulate MPI_Get_accumulate..MPI_Win_unlock done receive(peer 1 tag 0 6 = 24 bytes) arrived 24
MPI_Rget MPI_Rget..MPI_Waitall done receive(peer 1 tag 0 8 = 32 bytes) arrived 32
MPI_Compare_and_swap MPI_Compare_and_swap..MPI_Win_unlock_all done send(peer 0 tag 0 1 = 4 bytes) receive(peer 0 tag 0 1 = 4 bytes) arrived 4
MPI_File_read_at MPI_File_read_at..MPI_File_read_at done receive(50 = 200 bytes) arrived 20
MPI_File_iwrite_at MPI_File_iwrite_at..MPI_Wait done send(3 = 12 bytes) arrived 0
MPI_File_read_at_all_begin MPI_File_read_at_all_begin..MPI_File_read_at_all_end done receive(7 = 28 bytes) arrived 28
LINES
}

@test "under threads, every start has one completion, with its own message" {
    observed 1 threads.c -pthread
    for tag in 0 1 2 3; do
        assert_equal "$(grep -c "^MPI_Irecv.*Waitall done.* tag $tag .* arrived $((4 * tag + 4))$" observed.0)" 1200
    done
}

@test "an erroneous call keeps its error class, and the handler runs no more often" {
    job "$MPIRUN" -n 2 "$(program "$PROGRAMS/errors.c")"
    assert_status 0
    alone=$output
    assert_contains "$alone" 'handled 1: MPI_Recv('
    # Open MPI 5's MPI_Waitall loses errors if statuses are ignored: docs/providers.md has the limit.
    lost='^$'
    [[ $alone != *'form 1, persistent 0, ignored 1: class 0, handled 0'* ]] || lost='form 1,.*ignored 1'

    profiled 2 errors.c
    diff <(grep -v "$lost" <<<"$alone") <(grep -v "$lost" <<<"$output")
    isend=$(report run '[.profile[] | select(.call == "MPI_Isend") | .count, .bytes]')
    rm -r run
    observed 2 errors.c
    diff <(grep -v "$lost" <<<"$alone") <(grep -v "$lost" <<<"$output")

    # MPICH 5 returns MPI_SUCCESS once the program's handler has run, so no failure can be seen.
    [[ $alone != *'class 0, handled 1'* ]] || return 0
    assert_equal "$isend" '[1,0]'
    for call in {Wait,Test}{,all,any,some}; do
        assert_observed 0 <<<"MPI_Irecv MPI_Irecv..MPI_$call failed world receive(peer 1 tag 0 1 = 4 bytes) arrived 0"
    done
}

@test "a hook may change and repeat a call, which only the modules below it see" {
    configure 'module profile' "module $(library "$PROGRAMS/meddler.c")" 'module profile'
    stacked 1 "$(program "$PROGRAMS/phases.c")"
    assert_status 0
    assert_equal "$(report run '[.profile[] | select(.call == "MPI_Bcast")] | sort_by(.layer) |
        map(.count)')" '[1,2]'
}

@test "every function that the library exports has a wrapper, and a module exports nothing else" {
    exported() { nm -D --defined-only "$1" | awk '$2 ~ /[TWi]/ { sub(/@.*/, "", $3); print $3 }' | sort; }
    diff <(exported "$MPILIB" | sed -n 's/^P\(MPIX\?_.*[a-z]\)/\1/p') \
        <(exported "$BUILD/lib/strata/$MPI/operations.so")
    assert_lacks "$(readelf -d "$BUILD/lib/strata/$MPI"/*.so | grep 'NEEDED\|PATH')" mpi
}

# bats test_tags=once
@test "prototypes are read through attributes, unnamed parameters and function pointers" {
    cat >mpi.i <<'HEADER'
typedef int (MPI_Callback)(int);
static inline int MPI_Inline(int a) { return a; }
extern __attribute__((deprecated("use (another); one"))) const char *MPI_Text(void);
int MPIX_Odd(MPI_Comm, const int, unsigned long n, int (*callback)(int a, int b),
             char *argv[], int ranges[][3]) __attribute__((visibility("default")));
int MPI_Absent(int level, ...);
HEADER
    printf '0 T %s\n' {,P}MPI_{Callback,Text,Undeclared} {,P}MPIX_Odd@@V1 >symbols
    run awk -f "$ROOT/modules/prototypes.awk" symbols mpi.i
    assert_equal "$(tr '\t' '|' <<<"$output")" 'MPI_Text|const char *
MPIX_Odd|int|MPI_Comm @|const int @|unsigned long @|int (*@)(int a, int b)|char *@[]|int @[][3]'
}
