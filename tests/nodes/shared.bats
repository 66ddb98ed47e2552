#!/usr/bin/env bats
# Several hosts with one name, clocks that differ, and a shared file system.
# shellcheck disable=SC2154 # hosts.bash and bats set them

load hosts

@test "the usual form gives one report, and two files a node" {
    job "$STRATA" run --set hang.after=1h -- "${LAUNCH[@]}" -n 6 "${APP[@]}"
    assert_status 0
    assert_lines "$stderr" "6 ranks" 1
    assert_whole strata-*/ 6
    (($(find strata-*/ -type f | wc -l) <= 4 + 2 * 3))
    (($(report strata-*/ '.run.started | floor') > $(date +%s) - 600))
}

@test "as the ranks' command and as a bare preload, the hosts agree on one new directory" {
    job "${LAUNCH[@]}" -n 3 "$STRATA" run --with profile -- "${APP[@]}"
    assert_status 0
    assert_lines "$stderr" "3 ranks" 1
    assert_whole strata-*/ 3
    mv strata-* inner

    configure 'module profile'
    job "${LAUNCH[@]}" -n 3 env LD_PRELOAD="$("$STRATA" path library)" "${APP[@]}"
    assert_status 0
    assert_whole strata-*/ 3
    assert_equal "$(find . -name '.strata-job-*' -o -name .arrivals)" ""

    # A file that strays from one into the other, in the place of the same host's.
    stray=$(find inner -name '*.strata' | sort | head -1)
    cp "$stray" strata-*/
    assert_equal "$(report strata-*/ '[.run.nodes, .run.jobs, (.findings[] | .kind, .files)]')" \
        "[2,null,\"incomplete\",[\"${stray#inner/}\"]]"
}

# bats test_tags=once
@test "a node that waits while others work is no hang, and all are seen to run" {
    start "$STRATA" run --out run --set hang.after=2s --set hang.action=abort -- "${LAUNCH[@]}" -n 3 "${APP[@]}" first-waits
    until_true reports run '[.run.fates.running, (.stacks | length > 0)]' '["0-2",true]'
    run "$STRATA" stacks run
    assert_status 0
    assert_lacks "$output" "No answer"
    # From a host whose clock is years behind.
    assert_equal "$(LD_PRELOAD=$(library tests/nodes/skew.c) SKEW_SECONDS=${SKEWS[1]} ASAN_OPTIONS=verify_asan_link_order=0 \
        on 1 "$STRATA" report run --json | jq -r .run.fates.running)" 0-2
    touch go
    finish
    assert_status 0
    assert_lacks "$stderr" "note:"
    assert_equal "$(report run '[.run.outcome, .findings]')" '["finished",[]]'
}

@test "a hang on another host is found, timed and ended" {
    start "$STRATA" run --out run --set hang.after=1s --set hang.action=abort -- "${LAUNCH[@]}" -n 3 "${APP[@]}" last-loops
    finish
    assert_status 70
    assert_contains "$stderr" "error: hang: rank 2"
    assert_equal "$(report run '[.run.outcome, (.findings[0] | .ranks, .where.line, (.message | test("for [0-9.]{1,4} s")))]')" \
        "[\"hung\",\"2\",$(line_of tests/nodes/parts.c 'long loop'),true]"
}

@test "a rank that is killed is named, and none of those that Hydra then kills" {
    only_on mpich "Open MPI's launcher warns the others"
    start "$STRATA" run --out run -- "${LAUNCH[@]}" -n 6 "${APP[@]}" last-loops
    until_true reports run '[.waits[].state] | sort' '["computing","waiting"]'
    read -r rank proxy <out
    # On a crowded machine the proxy might win the race for a small rank.
    kill -STOP "$proxy"
    until_true grep -q '^State:.T' "/proc/$proxy/status"
    kill -KILL "$rank"
    sleep 1.5
    kill -CONT "$proxy"
    finish
    assert_failure
    assert_equal "$(report run '[.run.outcome, .run.missing_ranks, (.findings[] | select(.kind == "crash") | .ranks)]')" \
        '["killed","5","5"]'
}

# bats test_tags=once
@test "the first rank to crash is named, though its clock is the furthest ahead" {
    # The launcher hears of no death until the shell ends.
    job "$STRATA" run --out run -- "${LAUNCH[@]}" -n 3 sh -c '"$@"; sleep 2; exit 1' sh "${APP[@]}" all-crash
    assert_failure
    assert_equal "$(report run '[.run.fates.failed, (.findings[0] | .kind, .ranks)]')" '["0-2","crash","2"]'
}
