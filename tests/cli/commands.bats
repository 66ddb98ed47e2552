#!/usr/bin/env bats
# The command line, and the subcommands that launch nothing.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load lib

# Usage: misused MESSAGE ARGUMENT...
misused() {
    job "$STRATA" "${@:2}"
    assert_status 2
    assert_equal "$output" ""
    assert_contains "$stderr" "$1"
}

@test "every subcommand has help with examples, and there is a version" {
    [[ $("$STRATA" --version) =~ ^strata\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    for command in run report modules config path; do
        assert_contains "$("$STRATA" --help)" "  $command "
        job "$STRATA" $command --help
        assert_status 0
        assert_contains "$output" "Usage: strata $command"
        assert_contains "${output#*Example}" "strata $command"
        assert_equal "$("$STRATA" help $command)" "$output"
    done
}

@test "a wrong command line exits 2 with a suggestion" {
    misused "Usage: strata"
    misused "did you mean 'report'?" reprot
    misused "did you mean '--version'?" --verison
    misused "did you mean '--with'?" run --wiht=profile -- true
    misused "the flags are: --with" run -n 4 true
    misused "there is no command to run" run --with profile --
    misused "--out needs a value" run --out
    misused "--with needs a value" run --with -- true
    misused "--out needs a value" run --out '' true
    misused "cannot be used together" run --with profile --config c -- true
    misused "unexpected argument 'b'" config a b
    misused "did you mean 'openmpi'?" path modules --mpi open-mpi
    misused "did you mean 'library'?" path lib
    misused "say which path" path
    assert_equal "$(ls -A)" ""
}

@test "modules shows modules, providers, presets and options from their own files" {
    module switch '' -DSWITCH
    PNMPI_LIB_PATH=. job "$STRATA" modules
    assert_status 0
    assert_contains "${output%%Providers*}" "Stand in for a module."
    assert_contains "${output%%Providers*}" "profile.phases=<count>"
    assert_contains "${output#*Providers}" "  operations "
    assert_contains "${output#*Presets:}" "Cheap enough for every run"
    assert_contains "$("$STRATA" modules verify)" "Holds: profile"

    job "$STRATA" modules ./switch.so
    assert_contains "$output" "switch.action=<report|abort>  (default: report)
      What to do then."
    assert_contains "$output" "switch.stacks=<stacks>  (required)"
    job "$STRATA" modules profiler
    assert_status 1
    assert_contains "$stderr" "did you mean 'profile'?"
}

@test "path names the parts of the installation, also through a link and after a move" {
    ln -s "$STRATA" link
    assert_equal "$(./link path library)" "$LIBSTRATA"
    [ -f "$(./link path include)/strata/module.h" ]
    assert_equal "$(./link path modules --mpi "$MPI")" "$BUILD/lib/strata/$MPI"

    move_installation "my tools"
    job "$STRATA" path library
    assert_equal "$output" "$PWD/my tools/lib/libstrata.so"
    assert_contains "$stderr" "add '$PWD/my tools/lib' to LD_LIBRARY_PATH"
    rm -r "my tools/lib/strata/$MPI"
    job "$STRATA" path modules --mpi "$MPI"
    assert_status 1
    assert_contains "$stderr" "Strata was not built for"
}

@test "output that cannot be written is a failure" {
    # shellcheck disable=SC2016 # the inner shell expands it
    job sh -c '"$0" modules >/dev/full' "$STRATA"
    assert_status 2
    assert_contains "$stderr" "No space left"
}
