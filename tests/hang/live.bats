#!/usr/bin/env bats
# Jobs that only look stuck, and what can be learnt of a job while it runs.
# shellcheck disable=SC2154 # bats sets stderr

load hang

setup_file() {
    local slow nodes name pids=()
    file_setup
    slow=$(program tests/hang/slow.c -pthread)
    nodes=$(library tests/hang/nodes.c)
    launch others-work --set hang.after=2s --set hang.action=abort -- "$MPIRUN" -n 4 "$slow" others-work &
    pids+=($!)
    [ "$MPI" != openmpi ] || launch spawned --set hang.after=2s --set hang.action=abort -- "$MPIRUN" -n 1 "$slow" spawned &
    pids+=($!)
    LD_PRELOAD="$LD_PRELOAD $nodes" launch other-node-works --set hang.after=2s --set hang.action=abort -- \
        "$MPIRUN" -n 1 "$slow" others-work : -n 3 env NODE_NAME=far "$slow" others-work &
    pids+=($!)
    for name in stall all-compute; do
        launch "$name" --set hang.after=1s -- "$MPIRUN" -n 4 "$slow" "$name" &
        pids+=($!)
    done
    for name in escapes thread-sends callback-sends jumps-out slow-root; do
        launch "$name" --set hang.action=abort -- "$MPIRUN" -n 4 "$slow" "$name" &
        pids+=($!)
    done
    until grep -qs 'no MPI operation has completed' "$BATS_FILE_TMPDIR/stall.err" ||
        [ -e "$BATS_FILE_TMPDIR/stall.status" ]; do sleep 0.1; done
    touch go
    wait "${pids[@]}"
}

setup() {
    common_setup
    napping
    stuck=$(program tests/hang/stuck.c -pthread)
}

teardown() {
    stop_job
}

# Usage: start STRATA-OPTION... -- COMMAND... Records in ./run, and prints to ./err.
start() {
    timeout -k 5 120 "$STRATA" run --out run "$@" </dev/null >out 2>err 3>&- &
    running=$!
}

assert_clean() {
    assert_equal "$(status_of "$1") $(found "$1" '[.run.outcome, .findings, .stacks]')" '0 ["finished",[],[]]'
    assert_lacks "$(printed "$1")" error
}

@test "a rank that waits while others work is no hang" {
    assert_clean others-work
    assert_clean other-node-works
    assert_equal "$(found other-node-works .run.nodes)" 2
}

@test "nor is a world that waits for one that it has spawned" {
    only_on openmpi "Debian's MPICH cannot spawn"
    assert_clean spawned
    assert_equal "$(found spawned '.run.jobs | length')" 2
}

@test "a wildcard, a buffered send, another thread or a callback that can end a wait is no deadlock" {
    assert_clean escapes
    assert_clean thread-sends
    assert_clean callback-sends
}

@test "nor is a call that an error handler has left, or a broadcast that needs only its root" {
    assert_clean jumps-out
    assert_clean slow-root
}

@test "a hang stands if the ranks then exit on SIGTERM" {
    start --set hang.after=500ms -- "$MPIRUN" -n 4 "$stuck" handles-term
    until_true grep -q 'no MPI operation has completed' err
    kill "$running"
    wait "$running" || true
    assert_equal "$(report run '[.run.outcome, (.findings[] | select(.kind != "incomplete") | .kind, .ranks)]')" \
        '["hung","hang","2"]'
}

@test "a hang comes before the abort of a rank that gave up waiting" {
    start --set hang.after=500ms -- "$MPIRUN" -n 4 "$stuck" gives-up
    until_true grep -q 'no MPI operation has completed' err
    touch go
    wait "$running" || true
    assert_equal "$(report run '[.run.outcome, (.findings[] | .kind, .ranks)]')" '["crashed","hang","2","crash","0"]'
}

@test "a job that moves again leaves a stall warning with the rank and the line" {
    assert_equal "$(status_of stall) $(found stall '[.run.outcome, (.findings[] | .kind, .severity, .ranks, .where.line)]')" \
        "0 [\"finished\",\"stall\",\"warning\",\"2\",$(line_of tests/hang/slow.c '/* stalled */')]"
    assert_equal "$(related stall slow.c 'after the stall' .ranks)" 0-1,3
}

@test "ranks that all compute for long get a note, and no finding" {
    assert_clean all-compute
}

@test "a deadlock is reported long before hang.after, and a job that moves is not ended" {
    start --set hang.after=1h --set hang.action=abort -- "$MPIRUN" -n 4 "$stuck" partial
    until_true grep -q 'error: deadlock: ranks 0-1 wait for each other' err
    run "$STRATA" stacks run
    assert_status 0
    assert_contains "$output" "stuck.c:$(line_of tests/hang/stuck.c 'head to head')"
    assert_contains "$output" 'rank 0: MPI_Recv (from rank 1, tag 0, on MPI_COMM_WORLD)'
    assert_equal "$("$STRATA" stacks run --json | jq -c '[.run.outcome, .findings[0].ranks, (.stacks | length > 1)]')" \
        '["running","0-1",true]'
}

@test "a deadlock of all ranks is ended long before hang.after, in each launch of a script" {
    # shellcheck disable=SC2016 # the script expands them
    job "$STRATA" run --out run --set hang.after=1h --set hang.action=abort -- \
        sh -c '"$0" -n 4 "$1" other-path; "$0" -n 4 "$1" wrong-tag; exit 0' "$MPIRUN" "$stuck"
    assert_failure
    assert_contains "$stderr" 'error: deadlock: rank 1 called MPI_Barrier'
    assert_contains "$stderr" 'with tag 115'
    run --separate-stderr "$STRATA" stacks run
    assert_status 2
    assert_contains "$stderr" 'no running job records there'
}

has_waits() {
    [ "$(report run '[.waits[]? | select(.state == "computing")] | length' 2>/dev/null)" = 1 ]
}

@test "a time limit before hang.after leaves the stacks, and a warning with the rank" {
    OMPI_MCA_odls_base_sigkill_timeout=1 start -- "$MPIRUN" -n 4 "$stuck" loop
    until_true has_waits
    sleep 1.5
    kill "$running"
    wait "$running" || true
    assert_equal "$(report run '[.run.outcome, (.findings[0] | .kind, .severity, .ranks)]')" '["killed","hang","warning","2"]'
}

@test "a rank that sleeps when the time limit comes is not said to compute" {
    [ "$(uname -m)" = x86_64 ] || skip "only there does a signal's context tell"
    OMPI_MCA_odls_base_sigkill_timeout=1 start -- "$MPIRUN" -n 2 "$(program tests/hang/dozing.c)"
    until_true has_waits
    sleep 1.5
    kill "$running"
    wait "$running" || true
    assert_contains "$(report run '.findings[0].message')" "rank 1 has been blocked in sleep()"
}

@test "a bare preload says where to look, and ends the job if its configuration asks" {
    configure 'module hang' 'argument after 1s' 'argument action abort'
    preloaded 4 "$stuck" loop
    assert_failure
    assert_contains "$stderr" "strata report $PWD/run"
    assert_equal "$(report run '[.run.outcome, .findings[0].ranks]')" '["hung","2"]'
}

@test "as a rank's command it reports and ends a hang too" {
    job "$MPIRUN" -n 4 "$STRATA" run --out run --set hang.after=1s --set hang.action=abort -- "$stuck" loop
    assert_failure
    assert_lines "$stderr" 'error: hang: rank 2' 1
    assert_contains "$stderr" 'run again without hang.action=abort'
    assert_lacks "$stderr" 'gdb -p'
}

@test "without word from every rank nothing is ended" {
    start --set hang.after=200ms --set hang.action=abort -- \
        "$MPIRUN" -n 3 "$stuck" loop : -n 1 env STRATA_OUT=none "$stuck" loop
    until_true grep -q '1 more leaves no record there and may be at work, so nothing is ended' err
    sleep 1
    assert_equal "$(report run '[.run.fates.running, .run.missing_ranks, (.findings[0] | .kind, .severity, .ranks)]')" \
        '["0-2","3","hang","warning","2"]'
    assert_lacks "$(cat err)" error
}

@test "hang is refused where calls would pass it by, and with too short a time" {
    configure 'module commsize-switch' 'argument sizes 2' 'argument stacks pair' 'stack pair' 'module hang'
    run "$STRATA" config
    assert_contains "$output" "hang: cannot be in the stack 'pair'"
    job "$STRATA" run --set hang.after=1ms --with hang -- "$MPIRUN" -n 1 "$stuck" loop
    assert_failure
    assert_contains "$stderr" 'at least 100ms'
}
