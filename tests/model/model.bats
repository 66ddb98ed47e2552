#!/usr/bin/env bats
# `model` on real jobs. Faults sleep or take CPU time by the thread's own clock, so that a loaded
# machine changes no verdict.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

SOURCE=tests/model/programs/steps.c
ANOMALIES='[.findings[] | select(.kind == "anomaly")]'

setup() {
    common_setup
    napping
}

# Usage: steps DIRECTORY RANKS ARGUMENT... Flags for `strata run` may be in FLAGS.
steps() {
    # shellcheck disable=SC2086 # FLAGS holds several words
    job "$STRATA" run --with model --out "$1" ${FLAGS:-} -- "$MPIRUN" -n "$2" \
        "$(program $SOURCE -O2 -lm -pthread)" "${@:3}"
    assert_status 0
}

# Usage: anomalies FILTER DIRECTORY [ARGUMENT...]. Applies the filter to each anomaly.
anomalies() {
    report "$2" "$ANOMALIES | map($1)" "${@:3}"
}

@test "a rank that sleeps is named with its phase and lines, and those that wait are not" {
    steps run 4 steps=24 phase=4 polls rank=2 first=13 sleep=400
    assert_contains "$stderr" "anomaly: rank 2 took"
    assert_equal "$(anomalies '[.ranks, .phase, .cause, .where.line, .related[0].line]' run)" \
        "[[\"2\",4,\"slept\",$(line_of $SOURCE '/* before */'),$(line_of $SOURCE '/* after */')]]"
    assert_equal "$(anomalies '.score >= 1 and .observed_ns >= 4e8 and .slept_ns > 3e8 and
        .expected_ns < .observed_ns / 2' run)" '[true]'
    assert_equal "$(anomalies .ranks run --set model.least=1m)" '[]'

    for form in gaussian histogram; do
        assert_equal "$("$STRATA" report run --json --set model.times=$form --set model.clusters=2 |
            jq -c '.models[0] | [.times, .phases[0].name, .ranks[0].rank, [.clusters[].ranks],
                .distinguishing[0].to.call, .unusual[0].to.call]')" \
            "[\"$form\",\"phase 4\",2,[\"0-1,3\",\"2\"],\"MPI_Allreduce\",\"MPI_Allreduce\"]"
    done
    "$STRATA" report run --dot models.dot >text
    assert_contains "$(<text)" "Transition that sets the rank apart"
    assert_lines "$(<models.dot)" "color=red" 1
    ! command -v dot >/dev/null || dot -Tsvg models.dot >/dev/null
}

@test "the phase is exact among many more than are kept, and the record stays small" {
    FLAGS="--set model.phases=8 --set model.times=histogram" \
        steps run 1 steps=20000 work=0 phase=1 rank=0 first=7777 compute=300
    assert_equal "$(anomalies '[.ranks, .phase, .cause]' run)" '[["0",7778,"computed"]]'
    assert_equal "$(report run '.models[0] | [.times, (.phases | length) <= 8]')" '["histogram",true]'
    (($(cat run/*.strata | wc -c) < 30000))
}

@test "without MPI_Pcontrol the phase is 0, and the main loop divides the run" {
    steps run 3 steps=20 lone phase=1 rank=1 first=11 sleep=300
    assert_equal "$(anomalies '[.ranks, .phase, .visit, .round > 8]' run)" '[["1",0,12,true]]'
    assert_equal "$(report run '.models[0] | [.phases_by, .loop.line]')" \
        "[\"loop\",$(line_of $SOURCE '/* receive */')]"
    assert_contains "$(report run '.models[0].notes')" "unequal numbers of phases, from 1 to 21"
}

@test "rank 0 is named in a run of three phases" {
    steps run 3 steps=3 phase=1 rank=0 first=1 sleep=400
    assert_equal "$(anomalies '[.ranks, .phase]' run)" '[["0",2]]'
}

@test "the habits of healthy programs are no findings" {
    steps run 4 steps=30 naps phase=5 warmup=250 setup=150 checkpoint=150 kinds=5 edges=2 log=4 chain
    assert_equal "$(report run .findings)" '[]'
    assert_contains "$stderr" "Model: no anomaly"
}

@test "a rank at a boundary is compared with those that make other calls" {
    steps run 4 steps=20 naps work=5 chain rank=3 first=0 last=20 sleep=15
    assert_equal "$(anomalies '[.ranks, .cause]' run)" '[["3","slept"]]'
    assert_contains "$stderr" "all through the run"
}

@test "a master is no finding, and a worker that sleeps is" {
    steps run 4 master steps=20 naps work=3 setup=100 rank=3 first=4 sleep=400
    assert_equal "$(anomalies '[.ranks, .where.line]' run)" "[[\"3\",$(line_of $SOURCE '/* task */')]]"
}

@test "a baseline excuses the imbalance that it shares, and shows what all ranks share" {
    steps base 3 steps=20 naps tilt=10
    steps run 3 steps=20 naps tilt=10 rank=1 first=12 twice
    steps slow 3 steps=20 naps work=20
    assert_equal "$(anomalies '[.ranks, .cause]' run)" '[["2","slept"]]'
    assert_equal "$(anomalies '[.ranks, .cause, .where.line]' run --baseline base)" \
        "[[\"1\",\"detour\",$(line_of $SOURCE '/* send */')]]"
    assert_equal "$(anomalies .ranks slow)" '[]'
    assert_equal "$(anomalies '[.ranks, .against]' slow --baseline base)" '[["0-1","baseline"]]'
}

@test "a busy thread is told from slow code" {
    steps run 3 steps=200 naps work=5 phase=10 rank=1 first=12 thread=250
    assert_equal "$(anomalies '[.ranks, .phase, .cause]' run)" '[["1",2,"thread"]]'
}

@test "a sleep inside a call is blamed on its rank, at that call" {
    configure "module model" "module $(library tests/model/programs/slow_send.c)"
    job "$STRATA" run --out run -- "$MPIRUN" -n 3 "$(program $SOURCE -O2 -lm -pthread)" steps=16 phase=4
    assert_equal "$(anomalies '[.ranks, .phase, .cause, .call, .where.line]' run)" \
        "[[\"1\",3,\"blocked\",\"MPI_Send\",$(line_of $SOURCE '/* send */')]]"
}

@test "a rank with no peers may wait for a thread of its own that works, but not for one that sleeps" {
    for deed in works sleeps; do
        job "$STRATA" run --with model --out $deed -- "$MPIRUN" -n 1 "$(program tests/model/programs/joins.c -pthread)" $deed
        assert_status 0
    done
    assert_equal "$(anomalies '[.phase, .cause]' sleeps)" '[[7,"slept"]]'
    assert_equal "$(anomalies '[.phase, .cause]' works)" '[]'
}

@test "threads that call MPI at once are no finding" {
    job "$STRATA" run --with model --out run -- "$MPIRUN" -n 1 "$(program tests/modules/programs/threads.c -pthread)"
    assert_status 0
    assert_equal "$(report run '[.findings, (.models[0].ranks | length)]')" '[[],1]'
}

@test "a killed job names the rank that stopped" {
    "$STRATA" run --with model --out run -- timeout --foreground -k 5 100 "$MPIRUN" -n 3 \
        "$(program $SOURCE -O2 -lm -pthread)" phase=4 rank=1 first=9 stop 2>/dev/null </dev/null 3>&- &
    local launcher=$!
    for _ in {1..200}; do
        sleep 0.3
        [ "$(anomalies .ranks run 2>/dev/null)" != '["1"]' ] || break
    done
    kill $launcher
    wait $launcher || true
    assert_equal "$(anomalies '[.ranks, .phase, .where.line, .related[0].line]' run)" \
        "[[\"1\",3,$(line_of $SOURCE '/* before */'),$(line_of $SOURCE '/* after */')]]"
    assert_contains "$(report run '.models[0].notes')" "did not finish"

    steps whole 3 steps=30 naps phase=4 checkpoint=200
    run "$STRATA" report whole --baseline run
    assert_contains "$output" "run is not used: it did not finish"
    assert_contains "$output" "Model: no anomaly"
}

# Usage: stalled FAULT. Prints the anomalies of a chain of ranks in which a message goes missing.
stalled() {
    job "$STRATA" run --with hang,model --set hang.after=1s --set hang.action=abort --out "$1" -- \
        "$MPIRUN" -n 3 "$(program $SOURCE -O2 -lm -pthread)" open phase=4 rank=1 first=13 "$1"
    anomalies '[.ranks, .phase, .cause, .where.line, (.message | contains("MPI_PROC_NULL"))]' "$1"
}

# bats test_tags=once
@test "a message that went to MPI_PROC_NULL is blamed on its sender, and not on the boundary" {
    assert_equal "$(stalled void)" "[[\"1\",4,\"detour\",$(line_of $SOURCE '/* send */'),true]]"
    assert_equal "$(stalled skip)" "[[\"1\",4,\"detour\",$(line_of $SOURCE '/* receive */'),false]]"
}

@test "a baseline that does not fit is named with the cause, and the rest is still said" {
    steps run 1 steps=12 first=6 rank=0 sleep=300
    job "$STRATA" run --with model --out rebuilt -- "$MPIRUN" -n 1 "$(program $SOURCE -O0 -lm -pthread)"
    job "$STRATA" run --with model --out other -- "$MPIRUN" -n 1 "$(program examples/ring.c)"
    job "$STRATA" run --with profile --out bare -- "$MPIRUN" -n 1 "$(program examples/ring.c)"
    run "$STRATA" report run  --baseline rebuilt --baseline other --baseline bare
    assert_status 0
    assert_contains "$output" "anomaly: rank 0 took"
    assert_contains "$output" "so it is of another build of steps"
    assert_contains "$output" "other is not used: it is of another program, ring"
    assert_contains "$output" "bare is not used: it has no models"
    assert_contains "$output" "There is one rank"
}

@test "wrong options are refused" {
    job "$STRATA" run --with model --set model.phases=2 -- "$MPIRUN" -n 1 "$(program examples/ring.c)"
    assert_failure
    assert_contains "$stderr" "from 4 to 4096 phases can be kept"
    run "$STRATA" report . --set model.least=soon
    assert_status 2
    assert_contains "$output" "model.least takes a duration"
}
