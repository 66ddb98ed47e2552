#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output and stderr

load ../lib/common

PROGRAMS=tests/small/programs

setup() {
    common_setup
    crowded
    unset PNMPI_THREADING_LEVEL PNMPI_FORCE_THREADING_LEVEL WAIT_AT_STARTUP
}

# Usage: calls RANKS [LEVEL]
calls() {
    preloaded "$1" "$(program $PROGRAMS/calls.c -pthread)" "${@:2}"
}

# Usage: block TITLE. Prints the lines of that block of the first report, with single blanks.
block() {
    awk -v title=" $1:" '$0 == title { inside = 1; next } inside && !NF { exit }
        inside { $1 = $1; printf "%s, ", $0 }' <<<"$output"
}

@test "metrics-counter counts each rank's calls through empty layers, and hides its report" {
    configure 'module metrics-counter' 'module empty' 'module empty' 'module profile'
    calls 3
    assert_status 0
    assert_equal "$(head -n 8 <<<"$output")" "

################################

MPI call stats:

 Rank 0:
         1 MPI_Barrier"
    assert_contains "$(block 'Rank 2')" '3 MPI_Barrier, 1 MPI_Comm_rank, '
    assert_equal "$(block Total)" "6 MPI_Barrier, 3 MPI_Comm_rank, 3 MPI_Comm_set_errhandler, \
3 MPI_Error_class, 3 MPI_Init, 3 MPI_Pcontrol, 3 MPI_Query_thread, 3 MPI_Send, 6 MPI_Wtick, "
    assert_equal "$(report run '[.profile[] | select(.call | test("Send|Recv|Comm_create")) |
        .count] | add')" 3
}

@test "metrics-counter loses no call of any thread, and heeds pcontrol off" {
    configure 'module metrics-counter' 'pcontrol off'
    calls 1 3
    assert_status 0
    assert_contains "$(block Total)" '1 MPI_Init_thread, 1 MPI_Query_thread, 1 MPI_Send, 80000 MPI_Type_size'
}

@test "metrics-timing times all below it, and a pair only what lies between, in one report" {
    configure 'module metrics-timing' "module $(library $PROGRAMS/slow.c -DMILLISECONDS=50)" \
        'module metrics-timing' 'pcontrol on' \
        'module metrics-timing' "module $(library $PROGRAMS/slow.c -DMILLISECONDS=1000)"
    calls 1
    assert_status 0
    assert_lines "$output" 'Timing stats:' 2
    assert_lines "$output" MPI_Pcontrol 2
    # Sleeps give lower bounds. The pair's time is only compared with the twentyfold one below it.
    grep -E '^    [0-9]\.[0-9]{9}s MPI_Barrier$' <<<"$output" |
        awk '{ time[NR] = $1 + 0 }
            END { exit !(NR == 4 && time[1] >= 0.05 && time[3] >= 1 && time[1] < time[3]) }'
}

@test "timelapse holds MPI_Wtime until a module starts it, and leaves out the time it stood" {
    configure 'module timelapse' "module $(library $PROGRAMS/stopwatch.c)" 'module virtual'
    preloaded 1 "$(program $PROGRAMS/lapse.c)"
    assert_status 0
    assert_contains "$output" passed
}

@test "limit-threading caps or forces the level, and its variables override its arguments" {
    configure 'module limit-threading' 'argument thread-level funneled'
    calls 1 3
    assert_contains "$stderr" 'level 1'
    PNMPI_THREADING_LEVEL=serialized PNMPI_DBGLEVEL=4 calls 1 3
    assert_contains "$stderr" 'level 2'
    assert_contains "$output" 'Limiting the threading level to 2.'

    echo 'argument force-thread-level serialized' >>.pnmpi.conf
    calls 1
    assert_contains "$stderr" 'level 2'
    PNMPI_FORCE_THREADING_LEVEL=multiple calls 1 0
    assert_contains "$stderr" 'level 3'
    PNMPI_THREADING_LEVEL=lots calls 1
    assert_failure
    assert_contains "$stderr" ".pnmpi.conf:1: limit-threading: PNMPI_THREADING_LEVEL is 'lots'"
}

@test "wait-for-debugger names each process after either init, and waits if asked" {
    configure 'module wait-for-debugger'
    calls 1
    assert_status 0
    assert_lines "$output" "Rank 0 at $(uname -n) has pid " 1
    assert_lacks "$output" Waiting

    local began=$EPOCHREALTIME
    WAIT_AT_STARTUP=2 calls 2 1
    assert_status 0
    ((${EPOCHREALTIME/[.,]/} - ${began/[.,]/} >= 2000000))
    grep -E '^Rank 1 at .* has pid [0-9]+\.$' <<<"$output"
    assert_equal "$(grep -i waiting <<<"$output")" $'Waiting for 2 seconds ...\nDone waiting.'
    WAIT_AT_STARTUP=soon calls 1
    assert_failure
    assert_contains "$stderr" "WAIT_AT_STARTUP is 'soon'"
}
