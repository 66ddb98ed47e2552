#!/usr/bin/env bats
# The provider `piggyback`: the program cannot tell that its messages have headers.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/pair

PROGRAMS=tests/piggyback/programs

# As pair_under, for a job that must succeed.
under() {
    pair_under "$@"
    assert_status 0
}

jobs_program() {
    program $PROGRAMS/jobs.c -pthread
}

@test "counts, probes, truncation, cancels, buffers and errors are as without headers" {
    job "$MPIRUN" -n 2 "$(program $PROGRAMS/transcript.c)"
    assert_status 0
    alone=$output
    assert_contains "$alone" "own buffer back: 1"
    assert_contains "$alone" "errors handled: 48"

    under --with checksum -- "$(program $PROGRAMS/transcript.c)"
    diff <(echo "$alone") <(echo "$output")
    assert_lacks "$stderr" leaked
    assert_equal "$(report run '[.findings, .run.coverage.messages.checked > 600]')" '[[],true]'
}

@test "the same with two instances, a tool between them, and each its own idea of what to copy" {
    ! mpi_since mpich 5 ||
        skip "a known limit: MPICH 5 returns success after the program's error handler"
    job "$MPIRUN" -n 2 "$(program $PROGRAMS/transcript.c)"
    alone=$output
    configure "module checksum" "module piggyback" "argument copy 0" \
        "module $(library tests/checksum/programs/faulty.c)" "module checksum"
    under --config .pnmpi.conf -- "$(program $PROGRAMS/transcript.c)"
    diff <(echo "$alone") <(echo "$output")
    assert_equal "$(report run .findings)" '[]'
}

@test "several modules share the header, and the side channel carries what does not fit" {
    under --with "checksum,$(library $PROGRAMS/rider.c)" -- "$(program tests/checksum/programs/ways.c)"
    read -r _ messages wrong <<<"$output"
    assert_equal "$wrong $(report run .findings)" '0 []'
    assert_contains "$output" "rider: $messages right, 0 wrong"
}

@test "a tool below sees the program's functions, tags and derived types, and nothing else" {
    witness=$(library $PROGRAMS/witness.c)
    under --with "$witness" -- "$(program tests/checksum/programs/ways.c)"
    alone=$(grep witness <<<"$output" | sort)
    assert_contains "$alone" "Ssend 7 vector"
    configure "module checksum" "module $witness"
    under --config .pnmpi.conf -- "$(program tests/checksum/programs/ways.c)"
    assert_equal "$(grep witness <<<"$output" | sort)" "$alone"
}

@test "an upper tool's messages may have one end inside MPI_Finalize, and profile counts none there" {
    configure "module $(library $PROGRAMS/late_tool.c)" "module profile" "module checksum"
    under --config .pnmpi.conf -- "$(jobs_program)" greet
    assert_contains "$output" "tool: 11 22"
    assert_equal "$(report run '[.findings, .run.coverage.messages.checked]')" '[[],4]'
    assert_equal "$(report run '[.profile[].call | select(. == "MPI_Ssend")]')" '[]'
}

@test "freed and truncated receives leave nothing behind, and get their data up to the end" {
    under --with checksum -- "$(program $PROGRAMS/leftovers.c)"
    assert_equal "$output" "ghosts 0, memory flat, last 3"
    assert_equal "$(report run .findings)" '[]'
}

@test "threads send and receive at once" {
    under --with checksum -- "$(jobs_program)" threads
    assert_lines "$output" right 2
    assert_equal "$(report run '[.findings, .run.coverage.messages]')" '[[],{"checked":360,"unchecked":0}]'
}

@test "a message over 2 GiB arrives, with its count, and is checked" {
    [ "$(awk '/^MemAvailable/ { print $2 }' /proc/meminfo)" -gt 6000000 ] || skip "too little memory"
    under --with checksum -- "$(jobs_program)" huge
    assert_lines "$output" right 2
    assert_equal "$(report run '[.findings, .run.coverage.messages.checked]')" '[[],1]'
}

@test "ranks with different stacks, or none, stop with a clear error and get no wrong data" {
    checked=("$STRATA" run --out run --set piggyback.patience=0.5s --with checksum -- "$(jobs_program)" greet)
    job "$MPIRUN" -n 1 "${checked[@]}" : -n 1 "$STRATA" run --out run \
        --with "$(library $PROGRAMS/rider.c)" -- "$(jobs_program)" greet
    assert_failure
    assert_contains "$stderr" "rank 0 adds 'checksum:24' to its messages, but rank 1 adds 'rider:13'"
    assert_equal "$output" ""

    rm -r run
    job "$MPIRUN" -n 1 "${checked[@]}" : -n 1 "$(jobs_program)" greet
    assert_failure
    assert_contains "$stderr" "different tool stacks: rank 1 has not answered rank 0"
    assert_equal "$output" ""

    rm -r run
    job "$MPIRUN" -n 1 "$(jobs_program)" greet : -n 1 "${checked[@]}"
    assert_failure
    assert_contains "$stderr" "different tool stacks: rank 0 has not answered rank 1"
    assert_equal "$output" ""
}

@test "the roll call passes through a tree of ranks, also without a name service" {
    for way in names messages; do
        job "$STRATA" run --out "$way" --with checksum --set piggyback.roll-call=$way -- \
            "$MPIRUN" -n 4 "$(jobs_program)" greet
        assert_lines "$output" right 4
        assert_equal "$(report "$way" .run.coverage.messages.checked)" 4
    done
}

@test "messages to another world go bare, and count as unchecked" {
    only_on openmpi "Debian's MPICH cannot spawn"
    job "$STRATA" run --out run --with checksum -- "$MPIRUN" -n 1 "$(jobs_program)" spawn
    assert_status 0
    assert_lines "$output" right 2
    assert_equal "$(report run .run.coverage.messages)" '{"checked":1,"unchecked":1}'
}

@test "so do those of a program that has only a session" {
    only_on mpich "Open MPI 4 has no sessions"
    under --with checksum -- "$(jobs_program)" session
    assert_lines "$output" right 2
    assert_equal "$(report run .run.coverage.messages)" '{"checked":0,"unchecked":2}'
}

@test "Open MPI buffers the same sends as without headers, and the environment is as it was" {
    only_on openmpi "the limits are Open MPI's"
    eager=$(program $PROGRAMS/eager.c)
    for setting in btl=self,vader btl=self,tcp btl_self_eager_limit=2k; do
        job env "OMPI_MCA_$setting" "$MPIRUN" -n 2 "$eager"
        plain=$output
        under --with verify -- env "OMPI_MCA_$setting" "$eager"
        assert_equal "$output" "$plain"
    done
    mkdir "$HOME/.openmpi"
    echo 'btl_self_eager_limit = 8192' >"$HOME/.openmpi/mca-params.conf"
    under --with verify -- "$eager"
    read -r _ own _ <<<"$output"
    [ "$own" -gt 8000 ] || fail "the user's limit was replaced: $output"
}
