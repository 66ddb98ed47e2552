#!/usr/bin/env bats
# mpirun strata run -- ...
# shellcheck disable=SC2016 # inner shells expand these
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load lib

@test "the ranks share one new directory, and one report follows the last of them" {
    job "$MPIRUN" -n 3 "$STRATA" run -- "$APP" linger 2
    assert_equal "$output" ""
    [[ $(ls -A) =~ ^strata-job-[0-9-]+$ ]]
    assert_equal "$(find strata-job-* -name '.*' ! -name .run ! -name .lines)" ""
    assert_reported 3 strata-job-*
    assert_contains "$stderr" finished
}

@test "a late rank does not take its own job's records for an earlier run" {
    late='timeout 20 sh -c "until [ -s run/node-* ]; do sleep 0.05; done" && exec "$@"'
    job "$MPIRUN" -n 1 "$STRATA" run --out run -- "$APP" : \
        -n 1 sh -c "$late" sh "$STRATA" run --out run -- "$APP"
    assert_reported 2
}

@test "a mistake is reported once" {
    job "$MPIRUN" -n 3 "$STRATA" run --with profiel -- "$APP"
    assert_failure
    assert_lines "$stderr" "did you mean 'profile'?" 1
    job "$MPIRUN" -n 3 "$STRATA" run -- /
    assert_failure
    assert_lines "$stderr" "cannot run '/'" 1
    assert_equal "$(ls -A)" ""
}

@test "a command that never uses MPI leaves one line and no directory" {
    job "$MPIRUN" -n 3 "$STRATA" run -- true
    assert_status 0
    assert_equal "$stderr" "strata: no report: no process was seen to use MPI"
    assert_equal "$(ls -A)" ""
}

@test "the launcher still ends the job when a rank fails" {
    JOB_SECONDS=30 job "$MPIRUN" -n 2 "$STRATA" run --out first -- "$APP" crash 0
    assert_failure
    assert_contains "$stderr" crashed
    JOB_SECONDS=30 job "$MPIRUN" -n 2 "$STRATA" run --out second -- "$APP" exit 1
    assert_failure
    assert_lacks "$(report second .run.outcome)" finished
}

# bats test_tags=once
@test "a rank that reports a mistake stays long enough for a slow launcher to read it" {
    local began=${EPOCHREALTIME/[.,]/}
    PMI_RANK=0 PMI_SIZE=1 "$STRATA" run --with profiel -- true 2>err || true
    local microseconds=$((${EPOCHREALTIME/[.,]/} - began))
    assert_lines "$(<err)" "did you mean 'profile'?" 1
    [ "$microseconds" -ge 150000 ]
}
