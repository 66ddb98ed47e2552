#!/usr/bin/env bats
# Runs of one rank and several sizes: each way to link the coverage flag, and bad baselines.
# shellcheck disable=SC2154 # bats sets output and stderr
# bats file_tags=once

load ../lib/common
load lib

SMALL="10 20 30 50"
export MPICH_CC=gcc OMPI_CC=gcc

# Usage: finds_the_overflow PROGRAM [LINES-BELOW]
finds_the_overflow() {
    for SIZE in $SMALL 100; do
        record "$SIZE" 1 "$1" "$SIZE"
        assert_status 0
    done
    assert_equal "$output" 24950
    assert_equal "$(found 100 "$SMALL" '[.findings[] | .kind, .where.line]')" \
        "[\"scaling\",$(($(line_of "$PROGRAMS/branchy.c" '/* overflows */') + ${2:-0}))]"
    assert_equal "$(found 100 "$SMALL" '[.scale[0].deviations[].observed] | max >= 20000 and max <= 20002')" true
}

# Usage: complains DIRECTORY BASELINES TEXT
complains() {
    assert_contains "$(found "$1" "$2" '.findings[] | select(.kind == "incomplete") | .message')" "$3"
}

@test "Strata's library counts branches, and baselines that will not do are explained" {
    branchy=$(program "$PROGRAMS/branchy.c" -O2 -pthread "$COVERAGE" "$("$STRATA" path branches)")
    finds_the_overflow "$branchy"
    job "$MPIRUN" -n 1 "$branchy" 100
    assert_equal "$output" 24950

    mkdir hollow # libraries of LAPACKE's names, with nothing of it
    cc -shared -fPIC "$ROOT/$PROGRAMS/own_function.c" -o hollow/liblapacke.so.3
    ln -s liblapacke.so.3 hollow/liblapacke.so
    ln -s liblapacke.so.3 hollow/libopenblas.so.0
    assert_contains "$(LD_LIBRARY_PATH=$PWD/hollow found 100 "$SMALL" '[.findings[].kind, .scale[0].trend.untested]')" \
        '["scaling","liblapacke.so.3 cannot be loaded. Install LAPACKE'

    SIZE=40 record crashed 1 "$branchy" 40 crash
    complains 100 "10 20 30 crashed" "the baseline crashed did not finish (crashed): run it again"
    assert_equal "$(found crashed "$SMALL" '[.findings[].kind]')" '["crash"]'
    SIZE=40 record rebuilt 1 "$(program "$PROGRAMS/branchy.c" -pthread)" 40
    complains 100 "10 20 30 rebuilt" "the baseline rebuilt is of another build of branchy"
    assert_equal "$(found 100 "$SMALL rebuilt" '[.findings[].kind]')" '["scaling","incomplete"]'
    SIZE=40 record other 1 "$(program examples/scaling/allgather.c)"
    complains 100 "10 20 30 other" "the baseline other is of another program, allgather"
    SIZE='' record unsized 1 "$branchy" 40
    complains 100 "10 20 30 unsized" "--set scale.size=N"
    SIZE='' WITH=profile record plain 2 "$branchy" 40
    complains 100 "10 20 30 plain" "the baseline plain has no 'scale' data"
    complains plain "$SMALL" "Run it again with 'strata run --with scale'"
    complains 100 100 "there is no usable one of another size"
}

@test "an empty function of the program's own will do, in the executable" {
    [ "$(uname -m)" = x86_64 ] || skip "calls are redirected on x86-64 only"
    cc -O2 -c "$ROOT/$PROGRAMS/own_function.c"
    finds_the_overflow "$(program "$PROGRAMS/branchy.c" -pthread "$COVERAGE" "$PWD/own_function.o")"
}

@test "or in a shared library, and with clang" {
    command -v clang >/dev/null || skip "no clang"
    cc -shared -fPIC "$ROOT/$PROGRAMS/own_function.c" -o libown.so
    MPICH_CC=clang OMPI_CC=clang "$MPICC" -g "$COVERAGE" -c "$ROOT/$PROGRAMS/branchy.c"
    "$MPICC" -pthread branchy.o "$PWD/libown.so" -o branchy
    finds_the_overflow ./branchy 1 # clang counts no block before the loop
}

@test "a size of 0 is refused" {
    SIZE=0 record run 1 "$(program "$PROGRAMS/branchy.c" -pthread)" 1
    assert_failure
    assert_contains "$stderr" "a size must be at least 1"
}
