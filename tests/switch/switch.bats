#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jq has variables too; bats sets output and stderr

load ../lib/common

PROGRAMS=tests/switch/programs

setup() {
    common_setup
    crowded
    WITNESS="module $(library $PROGRAMS/witness.c)"
}

# Usage: witnessed RANKS NAME [ARGUMENT...]. Runs one of our programs, to a good end.
witnessed() {
    preloaded "$1" "$(program "$PROGRAMS/$2" -rdynamic -pthread)" "${@:3}"
    assert_status 0
}

# Usage: stacks NAME... Adds stacks that hold a witness each.
stacks() {
    local name
    for name in "$@"; do
        printf '%s\n' "stack $name" "$WITNESS"
    done >>.pnmpi.conf
}

by_name() {
    configure 'module commname-switch' 'argument names a b' 'argument stacks a b' "$WITNESS"
    stacks a b
}

# Usage: refused MESSAGE LINE...
refused() {
    configure "${@:2}"
    job "$STRATA" config .pnmpi.conf --mpi "$MPI"
    assert_failure
    assert_contains "$stderr" "$1"
}

@test "calls follow the size of their communicator, window or file, and wrong handles fail as ever" {
    configure 'module commsize-switch' 'argument sizes 1 2' 'argument stacks one two' "$WITNESS"
    stacks one two
    witnessed 2 sizes.c
    assert_lines "$output" passed 2
}

@test "a request's calls go to the stack that started it, also from an array of several stacks" {
    by_name
    witnessed 2 requests.c
    assert_lines "$output" passed 2
}

@test "threads that reuse each other's handles keep their stacks" {
    by_name
    witnessed 1 threads.c
    assert_lines "$output" passed 1
}

@test "switches work in a row and inside a stack, and a renamed communicator changes its stack" {
    configure 'module commname-switch' 'argument names "my solver" io*' 'argument stacks solver io' \
        'module commsize-switch' 'argument sizes 1' 'argument stacks alone' "$WITNESS" \
        'stack io' 'module commsize-switch' 'argument sizes 1' 'argument stacks serial' "$WITNESS"
    stacks solver alone serial
    witnessed 2 steps.c world barrier 'name=my solver' barrier ibarrier name=io-1 wait barrier free \
        self barrier name=io-2 barrier name=other free world barrier name=io-3 barrier
    assert_lines "$output" "default:Barrier solver:Barrier solver:Wait io:Barrier io:Comm_free \
alone:Barrier serial:Barrier alone:Comm_free default:Barrier io:Barrier." 2
}

@test "ranks and phases select all calls, and a request outlives its phase" {
    configure 'module rank-switch' 'argument ranks 1-/2,4' 'argument stacks odd' \
        'module phase-switch' 'argument phases 1 3-' 'argument stacks first late' "$WITNESS"
    stacks odd first late
    witnessed 2 steps.c world type phase type ibarrier phase wait barrier phase barrier phase type
    assert_contains "$output" "0: default:Type_size first:Type_size first:Wait default:Barrier \
late:Barrier late:Type_size."
    assert_contains "$output" "1: odd:Type_size odd:Type_size odd:Wait odd:Barrier odd:Barrier \
odd:Type_size."
}

@test "switch-matrix gives a tie to B, routes by value only, and prints PnMPI's lines" {
    configure 'module switch-matrix' 'argument commA 2' 'argument commB 2' 'argument stackA a' \
        'argument stackB b' "$WITNESS"
    stacks a b
    witnessed 2 steps.c world barrier ibarrier wait free self barrier
    assert_lines "$output" 'b:Barrier b:Wait default:Comm_free default:Barrier.' 2

    sed -i 's/commA 2/commA 1/' .pnmpi.conf
    witnessed 1 steps.c self barrier
    assert_equal "$(grep -E '^(Running|0:)|done$' <<<"$output")" "$(printf '%s\n' \
        'Running '{'main Init','Init A','Init B'} 'Init done' '0: a:Barrier.' \
        'Running '{'main Finalize','Finalize A','Finalize B'} 'Finalize done')"
}

@test "the example of a user's switch sets intercommunicators apart" {
    configure "module $(library examples/switch/intercomm-switch.c)" 'argument stack between' "$WITNESS"
    stacks between
    witnessed 2 steps.c world barrier inter barrier ibarrier wait
    assert_lines "$output" 'default:Barrier between:Barrier between:Wait.' 2
}

@test "a rule can reconsider, and a choice beyond its stacks selects none" {
    configure "module $(library $PROGRAMS/fickle.c)" 'argument stacks a b' "$WITNESS"
    stacks a b
    witnessed 1 steps.c self barrier phase barrier phase barrier
    assert_contains "$output" '0: a:Barrier b:Barrier default:Barrier.'
}

@test "the profiles of the rows, the columns and the rest add up to the global one" {
    local grid sums='[.profile | map(select(.call | test("Init|Finalize") | not)) |
        group_by([.call, .where.line])[] |
        [.[0].call, .[0].where.line, (map(.count) | add), (map(.bytes) | add)]]'
    grid=$(program examples/rows-and-columns/grid.c)
    job "$STRATA" run --with profile --out global -- "$MPIRUN" -n 6 "$grid"
    assert_status 0
    local alone=$output
    job "$STRATA" run --config "$ROOT/examples/rows-and-columns/grid.conf" --out parts -- \
        "$MPIRUN" -n 6 "$grid"
    assert_status 0
    assert_equal "$output" "$alone"
    assert_equal "$(report parts "$sums")" "$(report global "$sums")"
    assert_equal "$(report parts '[.profile[] | select(.call == "MPI_Init") | .count]')" '[6,6,6]'
    assert_equal "$(report parts '[.profile[] | select(.call | test("Allreduce|Bcast|Wait")) |
        "\(.stack) \(.call) \(.count)"] | sort | join(", ")')" "column MPI_Bcast 60, \
column MPI_Wait 120, default MPI_Allreduce 60, row MPI_Allreduce 60, row MPI_Wait 120"
}

# bats test_tags=once
@test "a missing stack, a loop, unequal lists and a wrong set are refused with their line" {
    local switch=('module commsize-switch' 'argument sizes 8 4')
    refused ".pnmpi.conf:3: commsize-switch: unknown stack 'colum'" \
        "${switch[@]}" 'argument stacks colum row' 'stack row' 'stack column'
    refused ".pnmpi.conf:3: commsize-switch: 'stacks' has 1 item, but 'sizes' has 2" \
        "${switch[@]}" 'argument stacks row' 'stack row'
    refused ".pnmpi.conf:7: commsize-switch: the stack 'row' leads back here" \
        "${switch[@]}" 'argument stacks row row' 'stack row' "${switch[@]}" 'argument stacks row row'
    refused ".pnmpi.conf:1: switch-matrix: the option 'commA' is required" 'module switch-matrix'

    configure 'module rank-switch' 'argument ranks 3-1' 'argument stacks a' 'stack a'
    preloaded 2 "$(program examples/ring.c)"
    assert_failure
    assert_lines "$stderr" ".pnmpi.conf:2: rank-switch: '3-1' is not a set of ranks" 1
}

@test "a module that changes messages is refused below any switch, and in any named stack" {
    local rule switch router
    for rule in rank:ranks phase:phases commname:names commsize:sizes; do
        switch=("module ${rule%:*}-switch" "argument ${rule#*:} 1" 'argument stacks a')
        refused ".pnmpi.conf:4: checksum: cannot be below a switch" \
            "${switch[@]}" 'module checksum' 'stack a' 'module checksum'
        refused ".pnmpi.conf:5: checksum: cannot be in the stack 'a'" \
            "${switch[@]}" 'stack a' 'module checksum'
        assert_contains "$stderr" "put checksum above the switch ${rule%:*}-switch (.pnmpi.conf:1)"
    done
    refused ".pnmpi.conf:5: wired: cannot be below a switch" \
        "module $(library $PROGRAMS/fickle.c)" 'argument stacks a' "$WITNESS" 'module profile' \
        "module $(library $PROGRAMS/wired.c)" 'stack a'
    refused ".pnmpi.conf:3: commsub-checksum: cannot be in the stack 'a'" \
        "$WITNESS" 'stack a' 'module commsub-checksum'
    for router in -DMOVING -DUNPATCHED; do
        refused ".pnmpi.conf:2: piggyback: cannot be below a switch" \
            "module $(library tests/pnmpi/modules/router.c $router)" 'module piggyback' 'stack a'
    done

    configure "${switch[@]}" 'stack a' 'module checksum'
    preloaded 2 "$(program examples/ring.c)"
    assert_failure
    assert_equal "$output" ''
    assert_contains "$stderr" ".pnmpi.conf:5: checksum: cannot be in the stack 'a'"
}

@test "checksum above a switch covers all stacks, and unequal groups get their data intact" {
    configure 'module checksum' 'module commsize-switch' 'argument sizes 2' \
        'argument stacks pair' 'stack pair' \
        "module $(library tests/checksum/programs/collective_flipper.c)"
    witnessed 3 uneven.c
    assert_equal "$(report run '[.run.coverage.messages.checked, [.findings[].kind]]')" \
        '[2,["wrong-result"]]'
}
