#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has variables too
# bats file_tags=once

load ../lib/common
load lib

line() {
    line_of "$PROGRAMS/patterns.c" "/* $1 */"
}

@test "awkward correct patterns pass at a new kind of size, and faults among them are named" {
    patterns=$(program "$PROGRAMS/patterns.c" -O2 "$COVERAGE" "$("$STRATA" path branches)")
    train "$patterns"
    record good 24 "$patterns"
    assert_equal "$(found good "2 4 8 16" .findings)" "[]"
    assert_equal "$(found good "2 4 8 16" '.scale[0] | [.timing > 0, .branches > 50,
        ([.deviations[].set_aside] | contains(["new axis", "no power of two", "remainder"]))]')" \
        "[true,true,true]"

    record bad 24 "$patterns" jump loop wrap vanish work
    assert_equal "$(found bad "2 4 8 16" '[.scale[0].deviations[] | select(.finding and .call) |
        [.where.line, .unit, .change, .ranks]] | sort | .[]' | xargs)" \
        "[$(line shifts),bytes,fell,0-23] [$(line shifts),bytes,rose,18-23] [$(line loops),calls,rose,0-23] [$(line vanishes),calls,vanished,0-23]"
    assert_equal "$(found bad "2 4 8 16" "[.findings[] | .where.line, .related[]?.line] |
        contains([$(line wraps), $(line works)])")" true
}

@test "a branch that only flips is named, and what is left over from a loop is not" {
    source=$PROGRAMS/flips.c
    ! command -v clang >/dev/null || export MPICH_CC=clang OMPI_CC=clang # it counts unrolled code
    "$MPICC" -O2 -g "$COVERAGE" -c "$ROOT/$source"
    "$MPICC" flips.o "$("$STRATA" path branches)" -o flips
    train ./flips
    record good 32 ./flips
    assert_equal "$(found good "2 4 8 16" '[.findings, (.scale[0].deviations | length > 1)]')" "[[],true]"
    record bad 32 ./flips flip
    assert_equal "$(found bad "2 4 8 16" '[.findings[] | .kind, .where.line]')" \
        "[\"scaling\",$(line_of "$source" '/* everywhere */')]"
    assert_equal "$(found bad "2 4 8 16" "any(.scale[0].deviations[]; .finding and .ranks == \"0\")")" true
}
