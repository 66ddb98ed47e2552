#!/usr/bin/env bats
# The man pages, the reference and the completion, against the commands that they come from.
# bats file_tags=once

load lib

REFERENCE=$BUILD/share/doc/strata/reference.md

subcommands() {
    "$STRATA" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

page() {
    mandoc -T ascii -O width=1000 "$BUILD/share/man/man${1##*.}/$1" | sed 's/.\x08//g'
}

words() {
    grep -oE -- '[-A-Za-z0-9_]+' | tr '[:upper:]' '[:lower:]' | sort -u
}

# Usage: assert_holds HELP TEXT. The text has each word of the help.
assert_holds() {
    [ -n "$1" ]
    assert_equal "$(comm -23 <(words <<<"$1") <(words <<<"$2 usage example examples default"))" ""
}

# Usage: completions LINE. Splits the line as readline does, and prints what is offered at its end.
completions() {
    COMP_LINE=$1 COMP_POINT=${#1}
    read -ra COMP_WORDS <<<"${1//=/ = }"
    [[ $1 != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    # shellcheck disable=SC2317 # the completion calls it
    compopt() { [ "$2" = nospace ] || echo "<$2>"; }
    # shellcheck source=/dev/null
    source "$BUILD/share/bash-completion/completions/strata"
    { _strata || true; printf '%s\n' "${COMPREPLY[@]}"; } | LC_ALL=C sort | grep . | paste -sd " "
}

@test "the man pages are sound, and they and the reference hold every word of every help" {
    command -v mandoc >/dev/null || skip "mandoc is not installed"
    mandoc -T lint -W warning "$BUILD"/share/man/man?/*
    assert_contains "$(subcommands | xargs)" "run report"
    for command in strata pnmpi pnmpi-patch $(subcommands | sed 's/^/strata-/'); do
        read -ra call <<<"${command/strata-/strata }"
        help=$("$BUILD/bin/${call[0]}" "${call[@]:1}" --help)
        assert_holds "$help" "$(page "$command.1")"
        assert_holds "$help" "$(<"$REFERENCE")"
    done
    assert_holds "$("$STRATA" modules)" "$(page strata-options.7)"
    assert_holds "$("$STRATA" modules)" "$(<"$REFERENCE")"
}

@test "flags, examples and options keep their form" {
    command -v mandoc >/dev/null || skip "mandoc is not installed"
    assert_contains "$(page strata-run.1)" $'--config FILE\n              a configuration file'
    assert_contains "$(page strata-cc.1 | sed -n '/^EXAMPLES/,/^SEE/p')" "make CC='strata cc mpicc'"
    assert_contains "$(page strata-options.7)" "hang.after=duration (default: 60s)"
    # shellcheck disable=SC2016 # Markdown
    assert_contains "$(<"$REFERENCE")" '| `hang.action` | report\|abort | `report` | '
}

@test "completion offers subcommands, and the flags that each one takes" {
    assert_equal "$(completions 'strata ')" "$(subcommands | LC_ALL=C sort | xargs)"
    assert_equal "$(completions 'strata help rep')" "report reproduce"
    assert_equal "$(completions 'strata --v')" --version
    assert_equal "$(completions 'strata report run1 --bas')" --baseline
    for command in $(subcommands); do
        offered=$(completions "strata $command --")
        for flag in $("$STRATA" "$command" --help | grep -oP '^  (-h, )?\K--[-a-z]+'); do
            assert_contains " $offered " " $flag "
        done
    done
}

@test "completion offers modules, presets, options and their values" {
    assert_equal "$(completions 'strata run --with veri')" verify
    assert_equal "$(completions 'strata run --with default,checks')" default,checksum
    assert_equal "$(completions 'strata run --with=default,checks')" default,checksum
    assert_equal "$(completions 'strata modules profil')" profile
    assert_equal "$(completions 'strata run --set hang.af')" hang.after=
    assert_equal "$(completions 'strata config --set hang.action=')" "abort report"
    assert_equal "$(completions 'strata run --set hang.after=2s --set=hang.action=a')" abort
    assert_equal "$(completions 'strata report run1 --set model.times=h')" histogram
    assert_equal "$(completions 'strata config --mpi ')" "mpich openmpi"
    assert_equal "$(completions 'strata path --mpi mpich li')" library
    mkdir tools
    touch tool.so tool.c
    assert_equal "$(completions 'strata run --with hang,./too')" "hang,./tool.so hang,./tools/"
}

@test "completion leaves folders, files and the job's own command to the shell" {
    assert_equal "$(completions 'strata report ')" "<dirnames>"
    assert_equal "$(completions 'strata run --config ')" "<default>"
    assert_contains "$(completions 'strata run --out run1 -- timeou')" "timeout"
    assert_equal "$(completions 'strata run -- mpirun --wi')" "<default>"
}

@test "all commands and packages give one version" {
    [[ $VERSION =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]]
    assert_contains "$("$BUILD/bin/pnmpi-patch" --version)" "strata $VERSION"
    assert_contains "$(head -n 1 "$ROOT/debian/changelog")" "($VERSION-"
    recipe=$(<"$ROOT/packaging/spack/spack_repo/strata/packages/strata/package.py")
    assert_contains "$recipe" "version(\"$VERSION\")"
    assert_contains "$recipe" "strata-$VERSION.tar.gz"
}
