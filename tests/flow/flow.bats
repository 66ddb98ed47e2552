#!/usr/bin/env bats
# `flow` on faults inside the library, in a tool below it and in the program, and on none.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/pair

CASES=tests/flow/programs/cases.c

# Usage: campaign SEED. Prints the trials that were not found, located and traced to their hop.
campaign() {
    LD_PRELOAD="${LD_PRELOAD:-} $(library bench/flow_planter.c -O1 -fno-builtin -U_FORTIFY_SOURCE)" \
        pair_under --with flow -- "$(program bench/flow_trials.c)" "$1" 30 500000 56
    assert_status 0
    echo "$output" >trials
    "$STRATA" report run --json | jq -c --slurpfile trials trials -f "$ROOT/bench/flow_score.jq" >scores || true
    # A sanitizer stands in for memcpy and becomes its caller, which hides hops from the planter.
    if [ -n "$SANITIZER" ]; then
        assert_equal "$(jq -s 'length >= 10 and all(.found and .located)' scores)" true
        return
    fi
    [ "$(wc -l <scores)" -ge 20 ] || fail "few faults were planted: $(cat scores)"
    jq -c 'select(.found and .located and (.hop == "right" or .hop == "other end") | not)' scores
}

@test "faults in the library's own copies are found, located and put down to their hop" {
    campaign 1 >misses
    assert_equal "$(cat misses)" ""
    [ -z "$SANITIZER" ] || return 0
    assert_equal "$(jq -sc 'map(.said.damage) | unique' scores)" '["altered","lost","misplaced"]'
    assert_equal "$(report run '[.findings[] | select(.hop.rank == 1 and .hop.call == "memcpy" and
        (.call | IN("MPI_Recv", "MPI_Irecv")) and .bytes > 256) | .last_good_hop.rank != null] | unique')" '[true]'

    run -1 "$STRATA" report run --all --dot flows.dot
    assert_contains "$output" "first bad"
    assert_contains "$(cat flows.dot)" "shared memory"
    assert_lines "$(cat flows.dot)" 'label="intent"' "$(report run '.flows | length')"
}

@test "so are faults in its sockets" {
    only_on openmpi "MPICH over UCX's TCP sometimes hangs by itself"
    export OMPI_MCA_btl=self,tcp
    campaign 2 >misses
    # Open MPI 5 can unpack small blocks with no call of memcpy, so that their way is not traced.
    ! mpi_since openmpi 5 || sed -i '/"block":8,.*"found":true,"located":true,"hop":"none"/d' misses
    assert_equal "$(cat misses)" ""
    [ -z "$SANITIZER" ] || return 0
    assert_equal "$(jq -sc 'map(select(.hop == "right") | .call) | unique - ["memcpy"]' scores)" '["readv","writev"]'
}

@test "a copy that is cut short before the hook sees it is named by the gap that it leaves" {
    pair_under --with flow -- "$(program $CASES -O2)" patched
    assert_equal "$(report run '.findings[] | [.kind, .damage, .length, .hop.basis, .hop.rank]')" \
        '["broken-flow","lost",500,"gap",1]'
}

@test "a copy that runs on into a gap of the receive type is found, though the data is right" {
    only_on openmpi "MPICH unpacks this type with no memcpy"
    unsanitized "the faulty memcpy looks past its blocks, and would spend its fault on Strata's own copy"
    cases=$(program $CASES)
    LD_PRELOAD=$(library tests/flow/programs/overrun.c -fno-builtin) job "$STRATA" run --with flow --out run -- \
        "$MPIRUN" -n 1 "$cases" overrun : -n 1 env OVERRUN=1 "$cases" overrun
    assert_equal "$(report run '.findings[] | [.kind, .blame, .damage, .length, .offset % 4096, .hop.basis]')" \
        '["broken-flow","library","stray",8,0,"bounds"]'
}

@test "threads that send at once pass" {
    pair_under --with flow -- "$(program $CASES -pthread)" threads
    assert_status 0
    assert_equal "$(report run '[.findings, .run.flow.messages.verified + .run.flow.messages.untraced]')" '[[],480]'
}

@test "a tool's faults are located with no trace of them, and are one finding each beside checksum" {
    configure "module flow" "module checksum" "module $(library tests/flow/programs/meddler.c)"
    pair_under -- "$(program $CASES)" meddled
    assert_equal "$(report run '[.findings[] | [.kind, .blame, .ranks, .related[0].call]] | unique')" \
        '[["broken-flow","library","1","MPI_Send"]]'
    assert_equal "$(report run '.findings[] | [.tag, .damage, .offset, .length, .shift, .hop.basis]')" \
        '[1,"altered",1038464,128,null,null]
[2,"altered",5,1,null,null]
[3,"lost",1038576,10000,null,null]
[4,"misplaced",1038464,10112,5,null]
[5,"misplaced",0,2000,8,null]
[6,"stray",1048576,8,null,"bounds"]'
    line=$(line_of $CASES "first exchange")
    assert_equal "$(report run '.findings[0] | [.where.line, .related[0].line]')" "[$line,$line]"
    assert_equal "$(report run '.flows[0].intent | [.send.type.size, .receive.call]')" '[1048576,"MPI_Recv"]'

    pair_under -- "$(program $CASES)" abort
    assert_equal "$(report run '.findings[0] | [.kind, .offset, .length]')" '["broken-flow",1038464,128]'
}

@test "a program that spoils its own buffers is blamed, and no hop is" {
    pair_under --with flow -- "$(program $CASES)" own
    assert_equal "$(report run '.findings[] | select(.ranks == "1") | [.kind, .blame, .call, .offset, .hop]')" \
        '["broken-flow","application","MPI_Recv",1038464,null]
["broken-flow","application","MPI_Irecv",2944,null]
["broken-flow","application","MPI_Ibcast",1038464,null]'
    assert_equal "$(report run '.findings[0].related[0].line')" "$(line_of $CASES "hasty send")"
    run -1 "$STRATA" reproduce run
    assert_contains "$output" "nothing to reproduce"
}

@test "correct look-alikes pass, with all their bytes traced" {
    pair_under --with flow -- "$(program $CASES)" legal
    assert_status 0
    assert_equal "$(report run '[.findings, .run.flow.share, .run.flow.messages.verified, .run.flow.fallback]')" \
        '[[],1,27,null]'
    assert_contains "$stderr" "Traced: 100.0% of"
}

@test "every way to send passes, and a flipped bit in it is one finding" {
    ways=$(program tests/checksum/programs/ways.c)
    configure "module flow" "module $(library tests/checksum/programs/faulty.c)"
    FAULT=none pair_under -- "$ways"
    assert_equal "$(report run '[.findings, .run.flow.share > 0.5]')" '[[],true]'
    FAULT=data pair_under -- "$ways"
    read -r kinds messages _ <<<"$output"
    assert_equal "$(report run '[(.findings | length), ([.findings[].count] | add), .run.flow.messages.broken]')" \
        "[$kinds,$messages,$messages]"
    assert_equal "$(report run '[.findings[] | [.kind, .blame, .offset + .length - .bytes, .length <= 128]] | unique')" \
        '[["broken-flow","library",0,true]]'
}

@test "a trace that overflows or sees nothing falls back to content, and the report says so" {
    pair_under --with flow --set flow.trace=256 -- "$(program $CASES)" legal
    assert_equal "$(report run '[.findings, .run.flow.overflows > 0, .run.flow.share < 1]')" '[[],true,true]'
    assert_contains "$stderr" "fell back to content: the trace overflowed"

    pair_under --with flow --set flow.trace=0 -- "$(program $CASES)" legal own
    assert_equal "$(report run '[.findings[0].offset, .run.flow.traced]')" '[1038464,0]'
    assert_contains "$("$STRATA" report run --all)" "fell back to content: the transport could not be seen"
}
