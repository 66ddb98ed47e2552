#!/usr/bin/env bats
# The opening of the text report: the source lines, the next step, and colour.
# bats file_tags=once
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some dollars are not for this shell

load lib

# The sources are compiled by a relative name, from a folder that the tests then leave.
setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    export TREE="$BATS_FILE_TMPDIR/mon projet à moi" CRASH="$BATS_FILE_TMPDIR/l'essai n°1"
    mkdir -p "$TREE/src" "$TREE/build"
    cp "$ROOT/$TROUBLES" "$TREE/src"
    (cd "$TREE/build" && "$MPICC" -g ../src/troubles.c -o app)
    cp -p "$TREE/src/troubles.c" "$BATS_FILE_TMPDIR"
    record_in "$CRASH" default "$TREE/build/app" abort
}

teardown() {
    stop_job
    rm -rf "$TREE/src/troubles.c"
    cp -p "$BATS_FILE_TMPDIR/troubles.c" "$TREE/src"
}

# Usage: crash_report FLAG...
crash_report() {
    job "$STRATA" report "$CRASH" "$@"
    assert_status 1
}

@test "a finding comes first, with its source lines and what to do" {
    crash_report
    local line
    line=$(line_of "$TROUBLES" 'GIVES UP')
    assert_equal "$(head -n 8 <<<"$output")" "error: crash: rank 0 called MPI_Abort with code 3
    at ../src/troubles.c:$line in give_up
       $((line - 2)) | {
       $((line - 1)) |     /* the line before */
    >  $line |     MPI_Abort(MPI_COMM_WORLD, code); /* GIVES UP */
      $((line + 1)) |     /* the line after */
      $((line + 2)) | }
    next: look at the code there, and at what the rank printed last"
}

@test "a summary alone still leads to the source" {
    cp -r "$CRASH" merged
    job "$STRATA" merge merged
    assert_status 0
    rm merged/node-*
    run -1 "$STRATA" report merged
    assert_contains "$output" "GIVES UP"
}

@test "a source that has changed is shown only on request, and with a caution" {
    sed -i '1i /* new */' "$TREE/src/troubles.c"
    touch -d '1 minute' "$TREE/src/troubles.c"
    crash_report
    assert_contains "$output" "has changed since the build"
    assert_lacks "$output" " | "
    crash_report --source "$TREE"
    assert_contains "$output" "the line before"
    assert_contains "$output" "its lines may have moved"
}

@test "a source that has moved is found by --source, by the longest end of its path" {
    mkdir -p elsewhere/src
    mv "$TREE/src/troubles.c" elsewhere/src
    seq 100 >elsewhere/troubles.c
    crash_report
    assert_contains "$output" "was not found: --source DIR"
    crash_report --source elsewhere
    assert_contains "$output" "GIVES UP"
    assert_lacks "$output" "source file"
}

@test "a source that is a pipe, huge, binary or too short gives no lines, at once" {
    local source=$TREE/src/troubles.c make
    for make in mkfifo mkdir 'ln -s /dev/zero' 'truncate -s 100G' "cp $STRATA" touch; do
        rm -rf "$source"
        $make "$source"
        touch -h -d '1 hour ago' "$source"
        JOB_SECONDS=20 crash_report
        assert_contains "$output" "(the source file"
        assert_lacks "$output" " | "
    done
}

@test "the command at the end can be pasted" {
    record_in "$(printf 'é \e[2J\n\377$(touch planted)')" default "$TREE/build/app" well
    assert_text "$stderr"
    strata() { "$STRATA" "$@"; }
    assert_contains "$(eval "${stderr##*More: }")" MPI_Finalize
    record_in "l'autre essai" default "$TREE/build/app" well
    assert_contains "$(eval "${stderr##*More: }")" MPI_Finalize
    [ ! -e planted ]
}

@test "a healthy run takes a few lines, and has its whole profile on request" {
    record_in run default "$TREE/build/app" well
    [ "$(wc -l <<<"$stderr")" -le 10 ]
    job "$STRATA" report run
    [ "$(wc -l <<<"$output")" -le 10 ]
    assert_contains "$output" "troubles.c:$(line_of "$TROUBLES" MEETS) in main"
    assert_lacks "$output" MPI_Finalize
    assert_lines "$("$STRATA" report run --profile)" MPI_Finalize 2
}

@test "there is colour only on a terminal, and not with NO_COLOR" {
    on_terminal() { env -u NO_COLOR TERM=xterm "$@" script -qc "$(printf '%q ' "$STRATA" report "$CRASH")" /dev/null </dev/null; }
    assert_contains "$(on_terminal)" $'\e[1;31merror: crash:'
    assert_contains "$(on_terminal NO_COLOR=)" $'\e['
    assert_lacks "$(on_terminal NO_COLOR=1)" $'\e'
    assert_lacks "$(on_terminal TERM=dumb)" $'\e'
    TERM=xterm crash_report
    assert_lacks "$output" $'\e'
}

@test "a live hang has the command for a debugger, and one that is over has none" {
    start_hang "$TREE/build/app" stay quiet
    local pid
    pid=$(report run '.findings[0].pid')
    assert_equal "$(readlink "/proc/$pid/exe")" "$(realpath "$TREE/build/app")"
    assert_contains "$(cat err)" "rank 1, which is still there on $(uname -n):
          gdb -p $pid
"
    assert_contains "$(cat err)" "sleep(1); /* STAYS */"
    stop_job
    until_true eval '[ "$(report run .run.fates.running)" = null ]'
    job "$STRATA" report run
    assert_contains "$output" "next: find out why"
    assert_lacks "$output" gdb
}
