#!/usr/bin/env bats
# `checksum` on collectives: what it must find, what it must let pass, and whom it blames.
# shellcheck disable=SC2154 # set by ../lib/common.bash and by bats

load ../lib/common

PROGRAMS=tests/checksum/programs

# Usage: checked RANKS PROGRAM [ARGUMENT...]. A job under `checksum`, recording in ./run.
checked() {
    [ -e .pnmpi.conf ] || configure 'module checksum'
    [ "$1" -le 2 ] || crowded
    rm -rf run wrong.* flips.*
    job "$STRATA" run --config .pnmpi.conf --out run -- "$MPIRUN" -n "$@"
}

# The same, with a bit of every result flipped below `checksum`.
flipped() {
    configure 'module checksum' "module $(library $PROGRAMS/collective_flipper.c)"
    checked "$@"
    rm .pnmpi.conf
}

ours() {
    program "$PROGRAMS/collective_$1.c" "${@:2}"
}

# Usage: wrong_results FILTER. Applies it to each finding that blames the library.
wrong_results() {
    report run ".findings[] | select(.kind == \"wrong-result\" and .severity == \"error\" and
        .blame == \"library\") | $1"
}

assert_no_finding() {
    assert_status 0
    assert_equal "$(report run '.findings')" '[]'
}

# Usage: assert_coverage CHECKED UNCHECKED. Each is a pattern for the number of collective calls.
assert_coverage() {
    local found
    found=$(report run '.run.coverage.collectives | "\(.checked) \(.unchecked)"')
    [[ $found =~ ^$1\ $2$ ]] || fail "expected $1 checked and $2 unchecked, got: $found"
}

# Usage: assert_found_as_noted FILTER FILE... The findings, with their counts, are the files' lines.
assert_found_as_noted() {
    assert_status 0
    diff <(cat "${@:2}" 2>/dev/null | sort | uniq -c) \
        <(wrong_results "range(.count // 1) as \$_ | $1" | sort | uniq -c)
    assert_equal "$(report run '[.findings[] | select(.blame != "library")]')" '[]'
}

# Usage: assert_every_flip_found RANKS [FLAG...]
assert_every_flip_found() {
    checked "$1" "$(ours forms "${@:2}")"
    assert_found_as_noted .call wrong.*
    assert_coverage '[0-9]{3,}' 0
    flipped "$1" "$(ours forms "${@:2}")"
    assert_found_as_noted .call flips.*
    assert_equal "$(sort -u flips.* | wc -l)" 63 # 21 collectives in three forms
}

# Usage: assert_fault RANKS CASE. The findings agree with the program's own verdicts.
assert_fault() {
    checked "$1" "$(ours faults)" "$2"
    [ -e wrong.0 ]
    assert_found_as_noted .call wrong.*
}

# bats test_tags=once
@test "the independent arithmetic allows every order of evaluation, and little else" {
    "$(ours arithmetic "$ROOT"/modules/checksum/reduction{,_integer,_real,_extreme,_stretch}.c -lcmocka -lm)"
}

@test "a flipped bit is found in every collective and form, and nothing that is right" {
    assert_every_flip_found 2
}

@test "so it is in the large-count forms" {
    only_on mpich "Open MPI 4 has none"
    assert_every_flip_found 2 -DLARGE
}

@test "so it is with more ranks than talk to each other directly" {
    assert_every_flip_found 7
}

@test "a finding names the one rank, the line, the library and the element or block" {
    FLIP_RANK=1 flipped 2 "$(ours forms)"
    assert_equal "$(wrong_results 'select(.call | endswith("_init") | not).ranks' | sort -u)" 1
    local library line
    library=$(report run .run.mpi)
    line=$(line_of $PROGRAMS/collective_forms.c 'RUN(Scan,')
    assert_equal "$(wrong_results 'select(.call == "MPI_Iscan") |
        [.where.line, .count, .library, .operator, .datatype, .elements, .element]')" \
        "[$line,3,\"$library\",\"MPI_SUM\",\"MPI_INT\",4,3]"
    assert_equal "$(wrong_results 'select(.call == "MPI_Iscan") |
        (.expected | tonumber) - (.actual | tonumber) | fabs')" 1
    assert_contains "$(wrong_results 'select(.call == "MPI_Scatter") | .message')" \
        "MPI_Scatter of $library gave a wrong result on rank 1 of 2, root 1: block 0, sent by rank 1 with a derived datatype with gaps and received as 2 x MPI_INT, has the hash"
}

@test "every operator on every datatype is judged as the program judges it" {
    local what='"\(.call) \(.operator) \(.datatype)"'
    checked 2 "$(ours operators)"
    assert_found_as_noted "$what" wrong.*
    assert_coverage '[0-9]{4}' 0
    checked 6 "$(ours operators)"
    assert_found_as_noted "$what" wrong.*
    flipped 2 "$(ours operators)"
    assert_contains "$(cat wrong.1)" 'MPI_Exscan MPI_MAXLOC MPI_SHORT_INT'
    # The last bit of a floating-point product is within its rounding error.
    diff <(sort -u wrong.* | grep -Ev 'PROD.*(FLOAT|DOUBLE)') \
        <(wrong_results "$what" | sort -u | grep -Ev 'PROD.*(FLOAT|DOUBLE)')
}

@test "a minimum of unsigned longs that the library takes for signed is found" {
    assert_fault 2 unsigned
    [ -s wrong.0 ] || return 0
    assert_equal "$(wrong_results '[.where.line, .expected, .actual]')" \
        "[$(line_of $PROGRAMS/collective_faults.c 'sign fault'),\"7\",\"18446744073709551615\"]"
}

@test "an all-to-all that mistakes a strided datatype is found" {
    only_on openmpi "the fault is Open MPI's, and needs 16 ranks"
    assert_fault 16 strided
}

@test "a segmented algorithm that mistakes matching type signatures is found" {
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=3
    export OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=1028
    assert_fault 2 mixed
}

@test "a gather that ignores a displacement is found" {
    assert_fault 2 alone
}

@test "blocks from one neighbour on two edges must not be swapped" {
    assert_fault 2 twice
}

@test "a sum that overflows is no error" {
    checked 2 "$(ours faults)" overflow
    assert_no_finding
    assert_coverage 30 0
}

@test "a user's operator counts as unchecked" {
    checked 2 "$(ours lives -pthread)" user
    assert_no_finding
    assert_coverage 2 6
}

@test "a reduction longer than the limit is checked only in part, and counts as unchecked" {
    configure 'module checksum' 'argument operand 1K'
    checked 2 "$(ours faults)" overflow
    assert_no_finding
    assert_coverage 12 18
}

@test "no check waits for another rank, or needs a buffer, datatype or communicator later" {
    checked 2 "$(ours lives -pthread)" awkward
    assert_no_finding
    assert_coverage 220 0
    rm ./done tested
    flipped 2 "$(ours lives -pthread)" awkward
    assert_status 0
    assert_equal "$(wrong_results .call | sort -u | sed s/MPIX/MPI/ | sort | xargs)" \
        'MPI_Allreduce MPI_Allreduce_init MPI_Bcast MPI_Iallreduce MPI_Ibcast'
}

@test "a wrong result is on record before the program can die of it" {
    FLIP_RANK=5 flipped 6 "$(ours lives -pthread)" crash
    assert_failure
    assert_equal "$(wrong_results '[.ranks, .where.line]')" \
        "[\"5\",$(line_of $PROGRAMS/collective_lives.c 'then a crash')]"
}

@test "memory stays flat over ten times as many collectives" {
    checked 2 "$(ours lives -pthread)" memory
    assert_no_finding
    assert_equal "$output" ''
}

# bats test_tags=once
@test "a rank that is too far ahead gives up its oldest checks, and only those" {
    checked 2 "$(ours lives -pthread)" backlog
    assert_no_finding
    assert_coverage '3[23][0-9]{3}' '[0-9]{3,4}'
}

@test "an erroneous call keeps its error class, and later calls are still checked" {
    job "$MPIRUN" -n 2 "$(ours errors)" invalid
    assert_status 0
    local bare=$output
    assert_lines "$bare" 'class 0' 1
    FLIP_RANK=0 flipped 2 "$(ours errors)" invalid
    assert_status 0
    assert_equal "$output" "$bare"
    assert_equal "$(report run '.findings[].where.line')" \
        "$(line_of $PROGRAMS/collective_errors.c 'the valid call')"
}

@test "arguments that do not match are blamed on the program, and hang nothing" {
    checked 2 "$(ours errors)" mismatched
    assert_status 0
    assert_equal "$(report run '[.findings[].blame] | unique')" '["application"]'
    assert_equal "$(report run '.findings[] | select(.kind == "collective-mismatch").where.line' | sort -n)" \
        "$(line_of $PROGRAMS/collective_errors.c '/* mismatch */')"
    assert_equal "$(report run '.findings[] | select(.kind == "invalid-argument").where.line')" \
        "$(line_of $PROGRAMS/collective_errors.c '/* overlap */')"
}

@test "a result from a send buffer that changed in flight is not blamed on the library" {
    flipped 2 "$(ours errors)" meddling
    assert_status 0
    assert_equal "$(report run '[.findings[] | [.kind, .blame]]')" '[["wrong-result","unknown"]]'
}

@test "two instances do not take each other's evidence" {
    configure 'module checksum' 'module checksum'
    checked 2 "$(ours faults)" overflow
    assert_no_finding
    assert_coverage 60 0
}
