#!/usr/bin/env bats
# Runs of recorded/ring.c with all modules, in each format that there has been. Every release must
# open them whole. Their binaries are gone.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets stderr and output

load ../lib/common

RECORDED=$ROOT/tests/report/recorded/format-1

@test "a finished run of format 1 has all its modules' data" {
    local run=$RECORDED/finished
    assert_equal "$(report "$run" '[.format, .findings, (.run | .ranks, .outcome, .missing_ranks)]')" \
        '[1,[],2,"finished",""]'
    assert_equal "$(report "$run" '.profile[] | select(.call == "MPI_Isend") | [.count, .bytes, .ranks, .where.object]')" \
        '[120,3840,"0-1","/tmp/strata-sample/ring"]'
    assert_equal "$(report "$run" '[(.run.coverage[] | .checked), .run.flow.traced, (.models[0].phases | length)]')" \
        '[120,120,480,480,3840,3]'

    job "$STRATA" report "$run"
    assert_status 0
    assert_contains "$output" "ring finished in"
    assert_contains "$output" "Scaling: recorded"
    assert_equal "$stderr" ""
}

@test "a faulty run of format 1 has its findings, stacks and lines, and so has its summary" {
    local run
    for run in "$RECORDED"/{faulty,merged}; do
        assert_equal "$(report "$run" '[.run | .ranks, .outcome, .missing_ranks]')" '[3,"hung",""]'
        assert_equal "$(report "$run" '[.findings[] | select(.kind != "anomaly") |
            "\(.kind) \(.ranks) \(.count // 1) \(.where.line)"] | sort | join(", ")')" \
            "broken-flow 1 1 46, buffer-race 2 1 27, hang 2 1 15, type-mismatch 2 2 46, type-mismatch 2 2 46"
        assert_equal "$(report "$run" '[.stacks[] | "\(.ranks) \(.frames[-1].function)"]')" \
            '["2 spin","0-1 MPI_Barrier"]'
        assert_equal "$(report "$run" '[.progress[] | .ranks, .call] | sort')" '["0-1","2","MPI_Barrier","MPI_Wait"]'
        assert_equal "$(report "$run" '.flows[0].intent | [.sender, .receiver]')" '[0,1]'
    done
}
