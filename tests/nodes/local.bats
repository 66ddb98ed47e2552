#!/usr/bin/env bats
# Several hosts that each record on a disk of their own.
# shellcheck disable=SC2154 # hosts.bash and bats set them

load hosts

merge() {
    job "${LAUNCH[@]}" -n 3 "$STRATA" merge local/run
    assert_status 0
}

@test "a node that waits alone cries no wolf, the report says how to get the rest, and merge does" {
    start nsenter --target "$(<"$TMPDIR/127.0.0.2/pid")" --uts --mount --time env -C "$PWD" \
        "$STRATA" run --out local/run --set hang.after=500ms --set hang.action=abort -- \
        "${LAUNCH[@]}" -n 3 "${APP[@]}" first-waits
    until_true grep -q '2 more leave no record there and may be at work' err
    touch go
    finish
    assert_status 0
    assert_lacks "$stderr" "error"
    assert_contains "$(xargs -0 <<<"$stderr" | tr -s '\n ' ' ')" "there is no record of ranks 1-2"
    assert_contains "$stderr" "strata merge $PWD/local/run"
    merge
    assert_whole "$(disk 0)/run" 3
}

@test "a hang is recorded on every node, and found by merge from a host that sees none of them" {
    start "$STRATA" run --out local/run --set hang.after=500ms -- "${LAUNCH[@]}" -n 3 "${APP[@]}" last-loops
    for host in 0 1 2; do
        until_true reports "$(disk $host)/run" '[.run.outcome, (.findings[0] | .kind, .severity)]' '["running","hang","warning"]'
    done
    kill "$running"
    finish
    assert_contains "$stderr" "strata merge $PWD/local/run"
    merge
    assert_equal "$(report "$(disk 0)/run" '[.run.outcome, .run.missing_ranks, (.findings[0] | .severity, .ranks, .where.line)]')" \
        "[\"hung\",\"\",\"error\",\"2\",$(line_of tests/nodes/parts.c 'long loop')]"
}

# bats test_tags=once
@test "the other two forms work too, and what an earlier run left on a disk is not mixed in" {
    job "${LAUNCH[@]}" -n 3 "$STRATA" run --out local/run -- "${APP[@]}"
    assert_status 0
    assert_contains "$stderr" "strata merge $PWD/local/run"
    merge
    assert_whole "$(disk 0)/run" 3

    mv "$(disk 0)/run" first
    rm -r "$(disk 1)/run" "$(disk 2)/run"
    configure 'module profile'
    job "${LAUNCH[@]}" -n 3 env LD_PRELOAD="$LIBSTRATA" STRATA_OUT=local/run "${APP[@]}"
    assert_status 0
    cp first/*.strata "$(disk 1)/run/node-old.strata"
    merge
    assert_equal "$(report "$(disk 0)/run" '[.run.nodes, .run.missing_ranks, .run.jobs, (.findings[] | .kind, .files)]')" \
        '[3,"",null,"incomplete",["node-old.strata"]]'
}
