#!/usr/bin/env bats
# Each OpenMP worker's stack starts at main, with no frame of the runtime's.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets output

load lib

SOURCE=$PROGRAMS/regions.c
MASTER=0/1:main,nested,nested,stay,sleep
LEFT=0/2:main,nested,nested,left,inner,inner,stay,sleep
RIGHT=0/2:main,nested,nested,right,inner,inner,stay,sleep

# Usage: with_clang FLAG...
with_clang() {
    MPICH_CC=clang OMPI_CC=clang program "$SOURCE" -DCLANG -fopenmp "$@"
}

# Usage: stay COMMAND... Every kind of fork must still give its result.
stay() {
    rm -rf run
    preloaded 1 "$@"
    assert_contains "$output" "2499 31225 21"
}

assert_all_joined() {
    stay "$1" nested
    assert_equal "$(stacks)" "$MASTER $LEFT $RIGHT"
    assert_equal "$(lines_in inner)" "$(line_of "$SOURCE" INNER)"
    stay "$1" tasks
    assert_equal "$(stacks | sed -E 's/(tasks,)+/tasks,/g; s/.\/.://g' | xargs -n 1 | uniq)" main,tasks,stay,sleep
    assert_equal "$(report run '[.stacks[].threads] | add') $(lines_in tasks)" "3 $(line_of "$SOURCE" TASK)"
    stay "$1" straggler
    assert_equal "$(stacks)" "0/1:main,straggler 0/1:main,straggler,straggler,stay,sleep"
}

@test "libgomp: nested regions, loops and tasks, and no idle thread" {
    assert_all_joined "$(program "$SOURCE" -O2 -fopenmp)"
}

@test "libomp: the same" {
    assert_all_joined "$(with_clang -O0)"
}

@test "libomp: with no nesting, the stacks alone show who started the team" {
    stay "$(with_clang -O2 -DFLAT)" tasks
    assert_equal "$(report run '[.stacks[].frames[0].function] | unique')" '["main"]'
    stay "$(with_clang -O2 -DFLAT)" straggler
    assert_equal "$(stacks)" "0/1:main,straggler 0/1:main,straggler,straggler,stay,sleep"
}

@test "the user's own OpenMP tool runs, and workers are joined by their stacks alone" {
    OMP_TOOL_LIBRARIES=$(library "$PROGRAMS/ompt_tool.c") stay "$(with_clang -O2)" one-sided
    assert_contains "$output" "the tool runs"
    assert_equal "$(stacks)" "$MASTER $LEFT"
}

@test "a runtime that is loaded late is joined too, but never to the wrong caller" {
    stay "$(program "$PROGRAMS/late_opener.c")" "$(library "$SOURCE" -fopenmp -Dmain=run)" one-sided
    assert_equal "$(stacks)" "${MASTER/main/main,run} ${LEFT/main/main,run}"
    stay "$(program "$PROGRAMS/late_opener.c")" "$(library "$SOURCE" -fopenmp -Dmain=run)" nested
    assert_contains "$(stacks)" "0/2:inner,stay,sleep"
}

@test "a prelinked program shows no frame of Strata's" {
    "$MPICC" -g -D_GNU_SOURCE -fopenmp -c "$ROOT/$SOURCE"
    "$STRATA" prelink -- "$MPICC" -fopenmp regions.o -o regions "${RUNTIME[@]}"
    STRATA_OUT=$PWD/run job "$MPIRUN" -n 1 ./regions one-sided
    assert_equal "$(stacks)" "$MASTER $LEFT"
}

@test "libomp: a region that cannot be joined still bears the name of its function" {
    plugin=$(MPICH_CC=clang OMPI_CC=clang library "$SOURCE" -DCLANG -fopenmp -Dmain=run)
    stay "$(program "$PROGRAMS/late_opener.c")" "$plugin" nested
    assert_contains "$(stacks)" "0/2:inner,stay,sleep"
    assert_lacks "$(stacks)" await_all
}
