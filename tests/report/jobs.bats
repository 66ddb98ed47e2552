#!/usr/bin/env bats
# Real jobs that share a directory, or have not ended yet.

load ../lib/common

setup() {
    common_setup
    configure 'module profile'
    lives=$(program tests/report/programs/lives.c)
}

teardown() {
    touch go
    wait "${launcher:-}" 2>/dev/null || true
}

barriers_by_job() {
    report run '[.profile[] | select(.call == "MPI_Barrier")] | group_by(.job) |
        map(map(.count) | add)'
}

@test "launches into one directory stay apart" {
    for count in 10 20; do
        preloaded 2 "$lives" "$count"
        assert_status 0
    done
    assert_equal "$(report run '[.run.outcome, .run.ranks, .findings, [.run.jobs[].ranks]]')" \
        '["finished",2,[],[2,2]]'
    assert_equal "$(barriers_by_job)" '[22,42]'
    assert_equal "$(report run '[.profile[] | select(.call == "MPI_Barrier" and .job == 2) |
        .phases[] | [.phase, .count]] | sort')" '[[0,40],[1,2]]'

    run "$STRATA" report run
    assert_status 0
    assert_contains "$output" "Job 1: lives finished"
    assert_contains "$output" "Job 2: lives finished"
}

@test "a spawned world is a job of its own" {
    JOB_SECONDS=30 job "$MPIRUN" -n 1 "$lives" 1 spawn
    [ "$status" -eq 0 ] || skip "this MPI cannot spawn here, even without Strata"
    job "$STRATA" run --out run -- "$MPIRUN" -n 2 "$lives" 1 spawn
    assert_status 0
    assert_equal "$(report run '[.run.ranks, .findings, [.run.jobs[] | [.ranks, .spawned]]]')" \
        '[2,[],[[2,false],[1,true]]]'
    assert_equal "$(barriers_by_job)" '[4,101]'
}

@test "a program of the job that runs without Strata is named as missing" {
    job "$MPIRUN" -n 1 "$lives" 3 : -n 1 env LD_PRELOAD="$LIBSTRATA" STRATA_OUT="$PWD/run" "$lives" 3
    assert_status 0
    assert_equal "$(report run '[.run | .outcome, .ranks, .missing_ranks]')" '["finished",2,"0"]'
    assert_equal "$(report run '[.findings[] | [.kind, .severity, .ranks]]')" \
        '[["incomplete","warning","0"]]'
}

@test "a live job is reported as running, with its calls so far" {
    timeout -k 5 120 "$STRATA" run --out run -- "$MPIRUN" -n 2 "$lives" 5 wait </dev/null 3>&- &
    launcher=$!
    for _ in $(seq 300); do
        [ "$(barriers_by_job 2>/dev/null)" != '[12]' ] || break
        sleep 0.2
    done
    assert_equal "$(barriers_by_job)" '[12]'
    assert_equal "$(report run '[.run.outcome, .findings]')" '["running",[]]'
    assert_contains "$("$STRATA" report run)" "lives is still running"

    touch go
    wait "$launcher"
    assert_equal "$(report run '[.run.outcome, .findings]')" '["finished",[]]'
}
