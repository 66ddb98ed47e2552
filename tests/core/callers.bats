#!/usr/bin/env bats
# Every caller is seen exactly once.

load core

# Usage: check_fortran FLAG...
check_fortran() {
    stack "$(counter top)" profile "$(counter bottom)"
    preloaded 2 "$(program tests/core/programs/callers.F90 "$@")"
    assert_fortran_seen run
    assert_contains "$output" "bottom: 1 barriers, 1 allreduces"
}

@test "mpif.h: each call once, no helper call, the right results and line" {
    check_fortran -fallow-argument-mismatch -w
}

@test "use mpi: each call once, no helper call, the right results and line" {
    check_fortran -DMODULE -w
}

@test "use mpi_f08: each call once, no helper call, the right results and line" {
    check_fortran -DF08
}

@test "Fortran names with no underscore, or with two, are seen too" {
    echo 'call mpi_init(i); end' >bare.f90
    "$MPIFC" -fno-underscoring bare.f90 || skip "this MPI has no such names"
    # Such a program's MPI_IN_PLACE is not the library's, with or without Strata.
    export SUM=
    check_fortran -fallow-argument-mismatch -w -fno-underscoring
    rm -r run
    check_fortran -fallow-argument-mismatch -w -fsecond-underscore
}

@test "the size by which a binding translates arrays comes from the layers that may not be bypassed" {
    only_on openmpi "MPICH's bindings do not ask"
    tool=$(counter sizer -DSIZES)
    configure "module $tool" "module $tool" "bypass off"
    preloaded 2 "$(program tests/core/programs/callers.F90 -DMODULE -w)"
    assert_equal "$(grep -c 'size asked' <<<"$output")" 6
}

@test "a tool with only Fortran wrappers is a layer" {
    tool=$(library tests/core/tools/fortran_only.c)
    stack "$tool" "$tool" "$(counter bottom)"
    preloaded 2 "$(program tests/core/programs/callers.F90 -DMODULE -w)"
    assert_status 0
    assert_lines "$output" "a Fortran barrier" 4
    assert_contains "$output" "bottom: 1 barriers"
}

@test "tools compiled into a Fortran program see its calls once, and so does the chain" {
    stack "$(counter bottom)"
    "$MPICC" -c -D_GNU_SOURCE "$ROOT"/tests/core/tools/{counter,fortran_only}.c
    preloaded 2 "$(program tests/core/programs/callers.F90 -DMODULE -w "$PWD/counter.o")"
    assert_contains "$output" "tool: 1 barriers, 1 allreduces"
    assert_contains "$output" "bottom: 1 barriers"
    preloaded 2 "$(program tests/core/programs/callers.F90 -DMODULE -w "$PWD/fortran_only.o")"
    assert_lines "$output" "a Fortran barrier" 2
    # The program's own PMPI_Barrier cannot be told from its tool's.
    assert_contains "$output" "bottom: 2 barriers, 1 allreduces"
}

@test "C++ calls are seen once, through the bindings too" {
    stack "$(counter top)" "$(counter bottom)"
    preloaded 2 "$(program tests/core/programs/bindings.cpp -w)"
    assert_lines "$output" ": 2 barriers" 2
}

@test "MPI_T, MPIX, large-count and I/O calls are seen, and ROMIO's own are not" {
    stack profile
    OMPI_MCA_io=^ompio preloaded 1 "$(program tests/core/programs/families.c)"
    assert_status 0
    assert_equal "$(calls | sed -E 's/Bcast_c/Bcast/; s/ File_set_view=1//; s/^_[A-Za-z_]+/X/')" \
        "X=1 Bcast=1 File_close=1 File_open=1 File_write=1 Finalize=1 Init=1 T_cvar_get_num=1 T_finalize=1 T_init_thread=1"
}

@test "a program that uses sessions and no MPI_Init is seen, and finishes" {
    session=$(program tests/core/programs/session.c)
    job "$MPIRUN" -n 2 "$session"
    [ "$status" -ne 77 ] || skip "this MPI has no sessions"
    stack profile
    preloaded 2 "$session"
    assert_status 0
    assert_equal "$(count_of MPI_Barrier) $(count_of MPI_Session_init)" "2 2"
    assert_equal "$(report run '[.run.ranks, .run.outcome, .findings]')" '[2,"finished",[]]'
}

@test "a library that is opened late is found, even by threads that race, and no call is lost" {
    cc "$ROOT/tests/core/programs/opener.c" -o opener
    tool=$(counter tool)
    stack "$tool" "$tool" profile
    preloaded 1 ./opener "$(library tests/core/programs/threads.c)"
    assert_status 0
    assert_lines "$output" "tool: 20000 barriers" 2
    assert_equal "$(count_of MPI_Initialized) $(count_of MPI_Barrier)" "4 20000"
}

@test "a constructor may call MPI while another thread does" {
    stack profile
    JOB_SECONDS=30 preloaded 1 "$(program tests/core/programs/slow_opener.c -rdynamic)" \
        "$(library tests/core/programs/slow_opener.c -DEXTENSION)"
    assert_status 0
    assert_equal "$(count_of MPI_Comm_rank) $(count_of MPI_Comm_size)" "1 1"
}

@test "Fortran bindings that are opened after MPI_Init are seen" {
    cc "$ROOT/tests/core/programs/opener.c" -o opener
    stack "$(counter top)"
    preloaded 2 ./opener "$(library tests/core/programs/late_init.c)" "$(library tests/core/programs/late_fortran.f90)"
    assert_status 0
    assert_contains "$output" "top: 1 barriers"
}

@test "mpi4py's calls are seen once" {
    needs_application mpi4py
    stack "$(counter top)" profile
    preloaded 2 /usr/bin/python3 -c 'from mpi4py import MPI
for _ in range(7): MPI.COMM_WORLD.Barrier()
assert MPI.COMM_WORLD.allreduce(1) == 2'
    assert_status 0
    assert_contains "$output" "top: 7 barriers"
    assert_equal "$(count_of MPI_Barrier) $(report run .run.outcome)" "14 finished"
}

@test "MPI_Comm_spawn is seen" {
    job "$STRATA" run --out run -- "$MPIRUN" -n 1 "$(program tests/core/programs/spawner.c)"
    assert_status 0
    assert_equal "$(count_of MPI_Comm_spawn)" 1
}
