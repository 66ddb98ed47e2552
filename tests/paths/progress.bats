#!/usr/bin/env bats
# The method `progress` on real jobs.

load ../lib/common

STUCK=tests/paths/programs/stuck.c

positions() {
    report run '.progress[]? | "\(.ranks) \(.least) \(.inside) \(.where.line) \(.visits) \(.ahead_of)"' 2>/dev/null
}

# Usage: end_when POSITIONS ARGUMENT... Ends the job by SIGTERM once its ranks have got there.
end_when() {
    crowded
    "$STRATA" run "${@:2}" --out run -- timeout -k 5 120 "$MPIRUN" -n 4 "$(program $STUCK)" \
        </dev/null >/dev/null 2>&1 3>&- &
    local launcher=$!
    for _ in {1..300}; do
        [ "$(positions)" != "$1" ] || break
        sleep 0.2
    done
    kill -TERM $launcher
    wait $launcher || true
    assert_equal "$(positions)" "$1"
}

@test "an injected loop lies between two calls" {
    end_when "1 true false $(line_of $STUCK 'the wait') 6 null
0,2-3 false true $(line_of $STUCK 'the sum') 3 1" --with paths,inject --set inject.fault=loop \
        --set inject.busy=off --set inject.rank=1 --set inject.call=MPI_Allreduce --set inject.occurrence=3
}

@test "a job that is ended by SIGTERM shows the rank that is behind" {
    end_when "2 true false $(line_of $STUCK 'the wait') 35 null
0-1,3 false true $(line_of $STUCK 'the sum') 7 2" --with paths
    assert_contains "$("$STRATA" report run --all)" "after MPI_Wait at "
    assert_lacks "$("$STRATA" report run)" Progress
    "$STRATA" report run --dot picture.dot
    assert_contains "$(cat picture.dot)" 'Progress dependence'
    assert_lines "$(cat picture.dot)" ' -> ' 1
}

@test "a job that finishes shows no progress" {
    job "$STRATA" run --with paths --out run -- "$MPIRUN" -n 2 "$(program $STUCK)"
    assert_status 0
    assert_equal "$(report run '[has("progress"), .findings]')" '[false,[]]'
}
