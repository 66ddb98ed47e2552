#!/usr/bin/env bats
# strata run -- mpirun ...
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load lib

@test "the usual form profiles the job in a directory named after the program" {
    run --separate-stderr timeout 120 "$STRATA" run -- "$MPIRUN" -n 2 "$APP" stdin <<<"a line"
    assert_equal "$output" "a line"
    [[ $(ls -A) =~ ^strata-job-[0-9-]+$ ]]
    assert_reported 2 strata-job-*
}

@test "--out is created, and an earlier run in it is never touched" {
    job "$STRATA" run --out a/b -- "$MPIRUN" -n 2 "$APP"
    assert_reported 2 a/b
    before=$(cksum a/b/*)
    job "$STRATA" run --out a/b -- touch launched
    assert_status 1
    assert_contains "$stderr" "a/b holds an earlier run"
    assert_contains "$stderr" "hint: choose another directory"
    [ ! -e launched ]

    job "$MPIRUN" -n 2 "$STRATA" run --out a/b -- "$APP"
    assert_failure
    assert_lines "$stderr" "holds an earlier run" 1
    assert_equal "$(cksum a/b/*)" "$before"

    "$STRATA" merge a/b
    rm a/b/node-*
    job "$STRATA" run --out a/b -- true
    assert_contains "$stderr" "a/b holds an earlier run"
}

@test "an unwritable directory costs one warning, and the job's result is unchanged" {
    touch file
    job "$STRATA" run --out file/run -- "$MPIRUN" -n 2 "$APP" show STRATA_OUT
    assert_status 0
    assert_equal "$output" $'STRATA_OUT=none\nSTRATA_OUT=none'
    assert_lines "$stderr" "strata" 1
    assert_contains "$stderr" "warning: cannot write to file/run: Not a directory"

    cd /proc
    job "$MPIRUN" -n 2 "$STRATA" run -- "$APP"
    assert_status 0
    assert_lines "$stderr" "strata" 1
    assert_contains "$stderr" "warning: cannot write to the working directory"
}

@test "a job that is told to end is still reported" {
    start "$STRATA" run --out run -- "$MPIRUN" -n 2 "$APP" wait
    kill -TERM "$STARTED"
    finish
    assert_contains "$stderr" "killed"
    assert_equal "$(report run .run.outcome)" killed
}

@test "a tool built for the other MPI stops the job with one message that names both" {
    this=$MPIRUN
    use_mpi "$BUILD" "$([ "$MPI" = mpich ] && echo openmpi || echo mpich)" || skip "only one MPI"
    tool other.so
    configure '# tools' 'module other.so'
    job "$STRATA" run -- "$this" -n 2 "$APP" show HOME
    assert_failure
    assert_lacks "$output" HOME=
    assert_lines "$stderr" ".pnmpi.conf:2: " 1
    assert_contains "$(grep -F .pnmpi.conf:2: <<<"$stderr")" "MPICH"
    assert_contains "$(grep -F .pnmpi.conf:2: <<<"$stderr")" "Open MPI"
    assert_equal "$(ls)" other.so
}

@test "under the bare preload a bad configuration gives one message, not one per rank" {
    configure 'module profile' 'Modul profile'
    preloaded 3 "$APP" show HOME
    assert_failure
    assert_lacks "$output" HOME=
    assert_lines "$stderr" ".pnmpi.conf:2: unknown keyword 'Modul'" 1
    assert_lines "$stderr" "did you mean 'module'?" 1
}

@test "sixteen instances of a tool with static thread-local storage load" {
    cp "$(library tests/config/programs/tool.c -DTLS_BYTES=1024)" t.so
    job "$STRATA" run --with "$(printf 't.so,%.0s' {1..16})" -- "$MPIRUN" -n 2 "$APP"
    assert_status 0
    assert_lines "$output" "tool saw 3 barriers" 16
}

@test "a tool that also wraps libc sees those calls, and is loaded into the ranks alone" {
    mkdir "my tools"
    cp "$(library tests/cli/programs/libc_tool.c)" "my tools/libio.so"
    job "$STRATA" run --with "my tools/libio.so,profile" --out run -- \
        sh -c '"$@"; true' sh "$MPIRUN" -n 2 env "$APP" shell "ls / >/dev/null"
    assert_reported 2
    assert_equal "$(sort <<<"$output")" $'libc tool saw 1 commands\nloaded into job\nloaded into job'
}

@test "a program built with AddressSanitizer runs" {
    checked=$(program tests/cli/programs/job.c -fsanitize=address) || skip "no sanitizer runtime"
    ASAN_OPTIONS=detect_leaks=0 job "$MPIRUN" -n 2 "$checked"
    [ "$status" -eq 0 ] || skip "this MPI fails under AddressSanitizer, even without Strata"
    ASAN_OPTIONS=detect_leaks=0 job "$STRATA" run --out run -- "$MPIRUN" -n 2 "$checked"
    assert_reported 2
}
