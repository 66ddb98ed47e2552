#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jq has variables too; bats sets output and stderr

load ../lib/common
load lib

# Usage: phased SETTING ARGUMENT... Runs programs/phases.c on one rank.
phased() {
    job "$STRATA" run --with profile --set "$1" --out run -- \
        "$MPIRUN" -n 1 "$(program "$PROGRAMS/phases.c")" "${@:2}"
}

# Usage: by_phase CALL. Prints "PHASE:COUNT:BYTES ...".
by_phase() {
    report run "[.profile[] | select(.call == \"$1\") | .phases[] |
        \"\(.phase):\(.count):\(.bytes)\"] | join(\" \")"
}

@test "every way to send and receive has its exact count, bytes and line" {
    profiled 2 messages.c
    assert_profile_matches_ledger
    assert_equal "$(report run '[.profile[].where.file | sub(".*/"; "")] | unique[]')" messages.c
}

@test "every collective has its exact bytes, and ignored arguments are never read" {
    profiled 3 collectives.c
    assert_profile_matches_ledger
}

@test "one-sided calls and file accesses have their exact bytes" {
    profiled 2 windows_and_files.c
    assert_profile_matches_ledger
}

@test "counts and bytes are exact while threads come, go and free each other's handles" {
    profiled 1 threads.c -pthread
    assert_profile_matches_ledger
}

@test "a program with sessions and no MPI_Init is profiled" {
    printf '#include <mpi.h>\n#if MPI_VERSION < 4\n#error\n#endif\n' |
        "$MPICC" -E -x c - >/dev/null 2>&1 || skip "this MPI has no sessions"
    profiled 2 sessions.c
    assert_profile_matches_ledger
}

@test "Fortran calls have their own lines in all three bindings" {
    for binding in 77 90 8; do
        rm -rf run
        profiled 2 lines.F90 -DBINDING=$binding -ffree-line-length-none -w
        assert_row MPI_Irecv lines.F90 'call MPI_Irecv' 4 48
        assert_row MPI_Isend lines.F90 'call MPI_Isend' 4 48
        assert_row MPI_Waitall lines.F90 'call MPI_Waitall' 4 0
        assert_row MPI_Allgather lines.F90 'call MPI_Allgather' 2 40
    done
}

@test "two lines that call through one wrapper of the program's stay apart" {
    profiled 1 wrapped.c -rdynamic
    assert_row MPI_Barrier wrapped.c '/* always */' 5 0
    assert_row MPI_Barrier wrapped.c '/* at times */' 3 0
}

@test "they stay apart without libunwind too" {
    # The loader finds this first, and it lacks the function that Strata wants.
    mkdir shadow
    "$MPICC" -shared -x c /dev/null -o shadow/libunwind.so.8
    LD_LIBRARY_PATH=$PWD/shadow${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} profiled 1 wrapped.c -rdynamic
    assert_row MPI_Barrier wrapped.c '/* always */' 5 0
    assert_row MPI_Barrier wrapped.c '/* at times */' 3 0
}

@test "each MPI_Pcontrol of any level starts a phase, and a start counts in its own" {
    phased phases.levels=off 0 7 1
    assert_status 0
    assert_equal "$(by_phase MPI_Bcast)" '0:1:4 1:1:8 2:1:12 3:1:16'
    assert_equal "$(by_phase MPI_Send_init)" '0:1:4 1:0:4 2:0:4 3:0:4'
    assert_equal "$(by_phase MPI_Pcontrol)" '0:1:0 1:1:0 2:1:0'
}

@test "on request, level 0 turns the profile off, 1 on, and 2 saves it" {
    phased phases.levels=on 0 7 1 2 kill
    assert_failure
    assert_equal "$(by_phase MPI_Bcast)" '0:1:4 3:1:16'
    assert_equal "$(by_phase MPI_Send_init)" '0:1:4 3:0:4'
}

@test "phases past the limit are added to the last that is kept" {
    phased profile.phases=3 1 1 1 1
    assert_status 0
    assert_equal "$(by_phase MPI_Bcast)" '0:1:4 1:1:8 2:3:48'
    assert_equal "$(report run '.profile[] | select(.call == "MPI_Bcast") | .phases[2].last_phase')" 4
}

# bats test_tags=once
@test "keeping fewer than two phases is refused" {
    configure 'module profile' 'argument phases 1'
    stacked 1 "$(program "$PROGRAMS/phases.c")"
    assert_failure
    assert_contains "$stderr" '.pnmpi.conf:2: profile: at least 2 phases must be kept'
}

@test "a call that never returns is counted" {
    phased phases.levels=off abort
    assert_failure
    assert_row MPI_Abort phases.c '/* the end */' 1 0
}

@test "both clocks agree with the program's, and a nested call's time in MPI counts once" {
    for clock in auto monotonic; do
        job "$STRATA" run --with profile --set profile.clock=$clock --out $clock -- \
            "$MPIRUN" -n 1 "$(program "$PROGRAMS/timed.c")"
        assert_status 0
        # The sleep lies inside both calls, and they inside the program's own two readings.
        assert_equal "$(report $clock "[.profile[] | select(.call == \"MPI_Reduce_local\") |
            .seconds > 0.0999 and .seconds < $output * 1.001]")" '[true,true]'
        assert_equal "$(report $clock '([.profile[] | select(.where.function == "main") |
            select(.call | test("Init|Finalize") | not) | .seconds] | add) as $outermost |
            first(.. | .mpi_seconds? // empty) - $outermost | fabs < 0.0001')" true
    done
}

@test "the calls that a tool above makes for itself count unless tool-calls is off" {
    configure "module $(library "$PROGRAMS/chatty_tool.c")" \
        'module profile' 'module profile' 'argument tool-calls off'
    stacked 1 "$(program "$PROGRAMS/phases.c")" 1
    assert_status 0
    line=$(line_of "$PROGRAMS/phases.c" MPI_Bcast)
    assert_lines "$(profile_rows)" "MPI_Bcast $line 2 12" 2
    assert_lines "$(profile_rows)" "MPI_Barrier $line 2 0" 1
    assert_lines "$(profile_rows)" MPI_Barrier 1
}
