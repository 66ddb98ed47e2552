#!/usr/bin/env bats
# bats file_tags=once
# The same cases, from each compiler and in each form of debug information.

load ../lib/common
load lib

# Usage: variables FLAG... The flags also keep the builds of two compilers apart.
variables() {
    checked 1 "$(program "$CASES/variables.c" -w -pthread "$@")"
}

@test "gcc without optimisation: every wrong buffer is found, and no right one" {
    variables -O0
    assert_cases "$CASES/variables.c"
}

@test "gcc -O2 with split and compressed DWARF 4" {
    variables -O2 -gdwarf-4 -gz -gsplit-dwarf
    assert_cases "$CASES/variables.c" optimised
}

@test "clang without optimisation, with split DWARF" {
    use_clang
    variables -O0 -gsplit-dwarf
    assert_cases "$CASES/variables.c"
}

@test "clang -O2" {
    use_clang
    variables -O2
    assert_cases "$CASES/variables.c" optimised
}

@test "C++ objects, containers and temporaries" {
    checked 1 "$(program "$CASES/classes.cpp" -w -O2)"
    assert_cases "$CASES/classes.cpp" optimised
    use_clang
    checked 1 "$(program "$CASES/classes.cpp" -w -O0 -fdebug-types-section)"
    assert_cases "$CASES/classes.cpp"
}

@test "the idioms of real codes pass, and their slips are found, in OpenMP workers too" {
    local source=$CASES/idioms.c
    export MPICH_CC=gcc OMPI_CC=gcc
    checked 1 "$(program "$source" -w -fopenmp -O0)"
    assert_cases "$source"
    assert_equal "$(report run '[.findings[] | select(.count > 1) | .count] | join(" ")')" 100
    checked 1 "$(program "$source" -w -fopenmp -O2)"
    assert_cases "$source" optimised
    use_clang
    checked 1 "$(program "$source" -w -fopenmp -O0 -fno-common)"
    WITHOUT='by gcc' assert_cases "$source"
}
