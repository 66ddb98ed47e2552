#!/usr/bin/env bats
# Every preset at once, between two PMPI tools and above a faulty library.
# shellcheck disable=SC2154 # bats sets output and stderr

load ../lib/common

RING=tests/presets/programs/ring.c
FORTRAN=tests/presets/programs/ring.f90
# On a loaded machine a rank may really be slow, or stall.
FOUND='[.findings[] | select(.kind != "anomaly" and .kind != "stall")]'

counter() {
    library tests/core/tools/counter.c -DNAME="\"$1\""
}

setup() {
    common_setup
    napping
    configure "module $(counter above)" "module verify" "module model" "module scale" \
        "module $(counter below)" "module $(library tests/presets/programs/spoiler.c)"
}

# Usage: together SOURCE FAULT [FLAG...]
together() {
    rm -rf run
    job "$STRATA" run --out run --set hang.action=abort "${@:3}" -- \
        "$MPIRUN" -n "${RANKS:-3}" "$(program "$1" -pthread)" "$2"
}

assert_right() {
    assert_status 0
    assert_contains "$output" "result $1"
    assert_equal "$(report run "[.run.outcome, $FOUND]")" '["finished",[]]'
}

# Usage: assert_each_found SOURCE KIND:RANKS...
assert_each_found() {
    local case kind flags found
    for case in "${@:2}"; do
        kind=${case%:*} flags=() found=$FOUND
        [ "$kind" != hang ] || flags=(--set hang.after=3s)
        together "$1" "$kind" "${flags[@]}"
        # The library ends the job for a bad argument.
        [ "$kind" != invalid-argument ] || found+=' | select(.[1].kind == "crash") | del(.[1])'
        assert_equal "$(report run "$found | .[] | \"\(.kind):\(.ranks) \(.where.line)\"")" \
            "$case $(grep -nE "[*!] $kind( \*/)?$" "$ROOT/$1" | cut -d : -f 1)"
    done
}

@test "a correct program gives its result and no finding, and both tools count its calls" {
    together $RING none
    assert_right 13563000
    assert_contains "$output" "above: 1 barriers, 9 allreduces"
    assert_contains "$output" "below: 1 barriers, 9 allreduces"
    THREADS=1 together $RING none
    assert_right 13563000
    together $FORTRAN none
    assert_right 42000
    assert_contains "$output" "below: 1 barriers, 5 allreduces"
}

@test "so it does with faults that only delay, virtual worlds and a switch, and with a list of presets" {
    configure "module virtual" "argument jobs 2" "module inject" "argument fault delay" \
        "argument duration 1ms" "module verify" "module model" "module scale" \
        "module rank-switch" "argument ranks 0" "argument stacks first" \
        "stack first" "module $(counter switched)"
    RANKS=4 together $RING none
    assert_right 6020000
    assert_lines "$output" "result 6020000" 2
    assert_contains "$output" "switched: 1 barriers, 9 allreduces"
    RANKS=4 together $RING type-mismatch
    assert_equal "$(report run "$FOUND | map([.kind, .ranks])")" '[["type-mismatch","1,3"]]'

    rm .pnmpi.conf
    together $RING none --with "verify,perf,scale,$(counter listed)"
    assert_right 13563000
    assert_contains "$output" "listed: 1 barriers, 9 allreduces"
}

@test "a fault of the program and one of the library are one finding each" {
    THREADS=1 assert_each_found $RING buffer-race:0
    assert_each_found $FORTRAN broken-flow:1
}

# bats test_tags=slow
@test "a fault of each kind is one finding" {
    assert_each_found $RING buffer-overrun:0 buffer-race:0 invalid-argument:0 type-mismatch:1 \
        broken-flow:1 crash:1 hang:1 deadlock:0-1 leak:1 collective-mismatch:1 wrong-result:1
}

# bats test_tags=slow
@test "and so it is on a second thread" {
    THREADS=1 assert_each_found $RING buffer-overrun:0 invalid-argument:0 type-mismatch:1 \
        broken-flow:1 crash:1 leak:1 collective-mismatch:1 wrong-result:1
}

# bats test_tags=slow
@test "and from Fortran" {
    assert_each_found $FORTRAN type-mismatch:1 deadlock:0-1 collective-mismatch:1
}
