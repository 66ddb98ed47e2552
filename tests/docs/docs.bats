#!/usr/bin/env bats
# The manual is true: its walk-throughs print what they show, and its commands and links exist.
# shellcheck disable=SC2016,SC2154 # pages are quoted whole; bats sets output and stderr
# bats file_tags=once

load ../lib/common

# As a reader has it: the examples at hand, and strata, mpicc and mpirun in PATH.
setup() {
    common_setup
    cp -R "$ROOT/examples" .
    mkdir "$HOME/bin"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPICC" >"$HOME/bin/mpicc"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIRUN" >"$HOME/bin/mpirun"
    chmod +x "$HOME"/bin/*
    PATH=$HOME/bin:$BUILD/bin:$PATH
    mapfile -t PAGES < <(echo "$ROOT/README.md" && find "$ROOT/docs" -name '*.md')
}

follow() {
    JOB_SECONDS=300 job "$BATS_TEST_DIRNAME/walk" "$ROOT/$1"
    assert_status 0
}

# Usage: walk_block LINE... Walks a page that has these lines as its one block.
walk_block() {
    printf '%s\n' '```console' "$@" '```' >page.md
    job "$BATS_TEST_DIRNAME/walk" page.md
}

@test "the README's hang is diagnosed as shown" {
    napping
    follow README.md
    assert_contains "$(cat run1.html)" "refine"
}

@test "make demo's script diagnoses the same hang" {
    napping
    job "$ROOT/examples/demo" "$BUILD"
    assert_status 0
    assert_contains "$stderr" "error: hang: rank 3 has been computing in refine()"
}

@test "each command that a hang offers can be pasted, whatever the directory is called" {
    napping
    for name in "it's a \$run" $'e\e[31m\n\'\\é'; do
        job strata run --out "$name" --set hang.action=abort -- mpirun -n 2 "$(program examples/deadlock.c)"
        assert_status 70
        assert_lacks "$stderr" $'\e'
        mapfile -t offered < <(grep -o 'strata report [^`]*' <<<"$stderr")
        assert_equal "${#offered[@]}" 2
        for command in "${offered[@]}"; do
            job bash -c "$command"
            assert_contains "$output" "error: deadlock"
        done
    done
}

@test "task: my job hangs" {
    napping
    follow docs/tasks/hang.md
}

@test "task: my job is slow" {
    crowded
    # On a busy machine there may be further anomalies, which must not squeeze the rest out.
    export LINES=200
    follow docs/tasks/slow.md
}

@test "task: my job computes garbage" {
    crowded
    follow docs/tasks/garbage.md
}

@test "task: my job fails only at scale" {
    crowded
    follow docs/tasks/scale.md
}

@test "task: stacking several tools" {
    crowded
    follow docs/tasks/stack-tools.md
}

@test "task: writing a module, whose code is the example's" {
    crowded
    follow docs/tasks/write-a-module.md
    sed -n '/^```c$/,/^```$/p' "$ROOT/docs/tasks/write-a-module.md" >quoted
    assert_equal "$(grep -vxFf examples/module/bigsend.c quoted)" $'```c\n    ...\n```'
}

@test "task: coming from PnMPI" {
    crowded
    follow docs/tasks/from-pnmpi.md
}

@test "no page has a walk-through that is not followed here" {
    assert_equal "$(grep -l '^```console' "${PAGES[@]}" | sort)" \
        "$(awk -v root="$ROOT" '$1 == "follow" { print root "/" $2 }' "$BATS_TEST_FILENAME" | sort)"
}

@test "every page's subcommands, flags, modules, options and make targets exist" {
    job "$BATS_TEST_DIRNAME/commands" "$ROOT" "${PAGES[@]}"
    assert_status 0
}

@test "a walk allows other times, but not another rank, a further line or a silent failure" {
    walk_block '$ rank=3' '$ echo "rank $rank took 12 ms"; seq 3' 'rank 3 took 1.5 s' '...' '3'
    assert_status 0
    walk_block '$ echo "rank 2 took 12 ms"' 'rank 3 took 12 ms'
    assert_status 1
    assert_contains "$stderr" "page.md:2:"
    walk_block '$ seq 2' '1'
    assert_status 1
    walk_block '$ false'
    assert_contains "$stderr" "exit status 1"
}

@test "every link leads somewhere, also in the installed manual" {
    job "$BATS_TEST_DIRNAME/links" "${PAGES[@]}"
    assert_status 0
    job "$BATS_TEST_DIRNAME/links" "${PAGES[@]/#"$ROOT"/"$BUILD/share/doc/strata"}"
    assert_status 0
}

@test "the checks of commands and links name each kind of mistake" {
    cat >page.md <<'PAGE'
# A `good` title
`strata reprot DIR`, `strata report DIR --htlm x`, `hang.afetr`, `make isntall`
```sh
strata run --with prefect -- mpirun --any-flag ./app
mpirun -n 2 strata run \
    --set hang.action=explode -- ./app
```
[1](#a-good-title) [2](#a-bad-title) [3](gone.md)
PAGE
    job "$BATS_TEST_DIRNAME/commands" "$ROOT" page.md
    assert_status 1
    assert_lines "$stderr" page.md: 6
    for word in reprot --htlm afetr isntall prefect explode; do
        assert_contains "$stderr" "$word"
    done
    touch orphan.md
    job "$BATS_TEST_DIRNAME/links" page.md orphan.md
    assert_status 1
    assert_equal "$stderr" "page.md:8: no heading #a-bad-title in page.md
page.md:8: no file gone.md
orphan.md: no page links to it"
}
