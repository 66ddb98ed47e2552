#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output and stderr

load ../lib/common

PROGRAMS=tests/small/programs

setup() {
    common_setup
    crowded
    UNDER=(env LD_PRELOAD="$LIBSTRATA ${LD_PRELOAD:-}" STRATA_OUT="$PWD/run")
}

# Usage: shapes PREFIX. Prints the job's lines "PREFIX: R of N" as "R/N ...", sorted.
shapes() {
    sed -n "s|^$1: \([0-9]*\) of \([0-9]*\).*|\1/\2|p" <<<"$output" | sort | xargs
}

@test "each program of a launch has a world that passes for a real one, however it initialises" {
    local world long=a-folder-with-a-name-of-more-than-forty-characters
    world=$(program $PROGRAMS/world.c)
    job "$MPIRUN" -n 1 "$world"
    assert_status 0
    local ending=${output#*, }

    mkdir $long
    cp "$world" $long/a && cp "$world" $long/b
    configure 'module virtual'
    job "$MPIRUN" -n 1 "${UNDER[@]}" $long/a null : -n 1 "${UNDER[@]}" $long/b threads : \
        -n 1 "${UNDER[@]}" $long/a
    assert_status 0
    assert_equal "$(shapes world)" '0/1 0/2 1/2'
    assert_lines "$output" "$ending" 3
    assert_equal "$(grep ^Jobname <<<"$output")" \
        "$(printf "Jobname for %d is $long/%s\n" 0 a 1 b 2 a)"
    assert_equal "$(grep ^Rank <<<"$output" | sort)" \
        "$(printf "Rank %d is part of partition %d / name is $long/%s\n" 0 0 a 1 1 b 2 0 a)"
}

@test "jobs splits one program unevenly, and a switch below sees the small worlds" {
    configure 'module virtual' 'argument jobs 2' 'module commsize-switch' 'argument sizes 2' \
        'argument stacks pairs' 'stack pairs' 'module profile'
    preloaded 3 "$(program $PROGRAMS/world.c)"
    assert_status 0
    assert_equal "$(shapes world)" '0/1 0/2 1/2'
    assert_contains "$output" 'Rank 1 is part of partition 0 '
    assert_contains "$output" 'Rank 2 is part of partition 1 '
    assert_equal "$(report run '[.profile[] | select(.call == "MPI_Allreduce") | .count] | add')" 4
}

@test "Fortran programs have worlds of their own, with either binding" {
    configure 'module virtual'
    job "$MPIRUN" -n 2 "${UNDER[@]}" "$(program $PROGRAMS/world.F90 "-DON_$MPI")" : \
        -n 1 "${UNDER[@]}" "$(program $PROGRAMS/world.F90 "-DON_$MPI" -DF08)"
    assert_status 0
    assert_equal "$(shapes fortran)" '0/1 0/2 1/2'
}

@test "worlds on one node do not share the memory of their windows" {
    configure 'module virtual' 'argument jobs 2'
    preloaded 4 "$(program $PROGRAMS/windows.c)"
    assert_status 0
    assert_lines "$output" 'wrong: 0, folder: none.' 2

    mkdir chosen
    OMPI_MCA_osc_rdma_backing_directory=$PWD/chosen preloaded 4 "$(program $PROGRAMS/windows.c)"
    assert_status 0
    assert_lines "$output" "wrong: 0, folder: $PWD/chosen." 2
    assert_equal "$(ls -A chosen)" ""
}

# bats test_tags=once
@test "an impossible number of worlds is refused with its line" {
    local jobs
    for jobs in 0 3 many; do
        configure 'module virtual' "argument jobs $jobs"
        preloaded 2 "$(program $PROGRAMS/world.c)"
        assert_failure
        assert_lines "$stderr" '.pnmpi.conf:2: virtual: ' 1
    done
}
