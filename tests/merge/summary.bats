#!/usr/bin/env bats
# What a summary stands in for, and what a merge does with disks, kills and damage.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets stderr

load merge

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    crowded
    cp "$(program examples/ring.c)" "$BATS_FILE_TMPDIR/ring"
    record good 4 -- "$BATS_FILE_TMPDIR/ring"
}

setup() {
    common_setup
    fresh good
    reports >expected
}

# Usage: spread NODE... Gives each node a folder with a ./run of its own files alone.
spread() {
    for node; do
        mkdir -p "$node/run"
        cp run/node-"$node"-* "$node/run"
    done
}

@test "a summary needs neither the node files nor the program, also as a baseline" {
    cp -a run base
    reports --baseline base >compared
    merge 0 run
    merge 0 base
    rm {run,base}/{node-*,.lines}
    mv "$BATS_FILE_TMPDIR/ring" ring
    reports >alone
    reports --baseline base >both-alone
    mv ring "$BATS_FILE_TMPDIR/ring"
    assert_contains "$(cat alone)" ring.c
    diff expected alone
    diff compared both-alone
}

@test "node-local disks are merged by a process on each, also if some hold copies" {
    spread n0 n1 n2 n3
    cp run/node-n1-* n3/run
    truncate -s 100 n3/run/node-n1-*.strata
    mkdir idle
    merge_apart idle n0 n1 n1 n2 n3
    assert_status 0
    assert_equal "$(echo ./*/run/summary)" ./idle/run/summary
    rm -r run && mv idle/run run
    diff expected <(reports)
}

@test "a merge that misses nodes says so, and a later one adds them" {
    spread n0 n1 n2 n3
    merge_apart n0 n1
    assert_contains "$stderr" "there is no record of 2 ranks"
    assert_equal "$(report n0/run .run.missing_ranks)" 2-3
    merge_apart n0 n2 n3
    assert_contains "$stderr" "no process sees 1 file of the earlier summary"
    rm -r run && mv n0/run run
    diff expected <(reports)
}

@test "only the root of the tree opens the program, and only once" {
    merge 0 run
    job "$MPIRUN" -n 4 env LD_PRELOAD="$(library tests/merge/meddler.c)" NOTE_OPENED=/ring \
        "$STRATA" merge run
    assert_status 0
    assert_lines "$stderr" "opened $BATS_FILE_TMPDIR/ring" 1
}

@test "a merge that is killed as it reads or saves harms nothing, and can be run again" {
    local meddler step
    meddler=$(library tests/merge/meddler.c)
    sha256sum run/* >sums
    for step in KILL_OPENING=.strata KILL_SYNCING=1; do
        job "$MPIRUN" -n 2 env LD_PRELOAD="$meddler" $step "$STRATA" merge run
        assert_failure
        [ ! -e run/summary ]
        diff expected <(reports)
    done
    merge 2 run
    assert_status 0
    [ ! -e run/summary.part ]
    sha256sum run/summary >>sums
    job env LD_PRELOAD="$meddler" KILL_SYNCING=1 "$STRATA" merge run
    assert_failure
    sha256sum --quiet --check sums
    rm run/node-*
    diff expected <(reports)
}

@test "a summary that is out of date gives way to the node files" {
    merge 0 run
    crowded
    job "$MPIRUN" -n 1 env LD_PRELOAD="$LIBSTRATA $(library tests/hang/nodes.c)" NODE_NAME=n0 \
        STRATA_WITH=default STRATA_OUT="$PWD/run" "$BATS_FILE_TMPDIR/ring"
    assert_equal "$(report run '.run.jobs | length')" 2
    rm run/node-n3-*
    assert_contains "$(reports)" "the summary is older than some node files"
}

@test "a damaged summary is named, and the node files are used" {
    merge 0 run
    cp run/summary sound
    printf 'XXXX' | dd of=run/summary bs=1 seek=100 conv=notrunc status=none
    assert_equal "$(report run .findings)" '[]'
    assert_contains "$(report run .run.notes)" "the summary is damaged"
    mv run/node-n3-*.strata .
    assert_equal "$(report run '.findings[] | [.kind, .ranks, .files]')" '["incomplete","3",["summary"]]'
    mv node-n3-* run
    merge 0 run
    cmp sound run/summary
    rm run/node-*
    truncate -s -1 run/summary
    job "$STRATA" report run
    assert_status 2
    assert_contains "$stderr" "summary is cut short"
}

@test "a summary that a merge cannot use is kept beside the new one" {
    merge 0 run
    printf 'XXXX' | dd of=run/summary bs=1 seek=100 conv=notrunc status=none
    cp run/summary unusable
    rm run/node-n3-*
    merge 0 run
    assert_status 0
    assert_contains "$stderr" "it is kept as run/summary.old"
    cmp unusable run/summary.old
}

@test "a node file that has shrunk since the merge does not make the next summary worse" {
    merge 0 run
    truncate -s 300 run/node-n2-*.strata
    truncate -s 0 run/node-n3-*.strata
    merge 2 run
    assert_contains "$stderr" "no process sees 2 files of the earlier summary in full"
    diff expected <(reports)
}

@test "a damaged file is named by the merge, and is read again once it is mended" {
    local file
    file=$(cd run && echo node-n3-*.strata)
    cp "run/$file" sound
    printf 'XXXX' | dd of="run/$file" bs=1 seek=60 conv=notrunc status=none
    merge 0 run
    assert_contains "$stderr" "warning: $file is damaged"
    cp sound "run/$file"
    diff expected <(reports)

    rm run/summary
    truncate -s 20 "run/$file"
    merge 0 run
    rm run/node-*
    assert_equal "$(report run .run.missing_ranks)" 3
    cp sound "run/$file"
    diff expected <(reports)
    merge 0 run
    rm "run/$file"
    diff expected <(reports)
}

@test "another run's summary does not displace the directory's own run" {
    cp "$ROOT/tests/report/recorded/format-1/merged/summary" run
    assert_equal "$(report run '[.run.outcome, .run.ranks, .findings]')" '["finished",4,[]]'
    assert_contains "$(report run .run.notes)" "the summary holds records of another run"
    merge 0 run
    assert_contains "$stderr" summary.old
    diff expected <(reports)
}

@test "a baseline that was merged without its program takes no lines from the run" {
    rm run/.lines
    cp -a run base
    mv "$BATS_FILE_TMPDIR/ring" ring
    merge 0 base
    mv ring "$BATS_FILE_TMPDIR/ring"
    assert_equal "$("$STRATA" report run --baseline base --json | jq '[.profile[] | select(.count > 0) | .where.line] | all(. > 0)')" true
}

@test "a file that is cut or missing is named with its ranks, and a finished job stays finished" {
    local file
    file=$(cd run && echo node-n1-*.strata)
    # The last records go, however many there are.
    until [ "$(report run '.findings[0].ranks')" = 1 ]; do truncate -s -97 "run/$file"; done
    assert_equal "$(report run '[.run.outcome, (.findings[] | .kind, .files)]')" "[\"finished\",\"incomplete\",[\"$file\"]]"
    rm "run/$file"
    assert_equal "$(report run '.findings[] | [.kind, .ranks, .files]')" "[\"incomplete\",\"1\",[\"$file\"]]"
}

@test "a directory with no run, or that cannot take the summary, is refused once" {
    mkdir empty
    merge 3 empty
    assert_failure
    assert_lines "$stderr" "empty holds no run: expected files named node-*.strata" 1
    merge 0 absent
    assert_status 2
    [ ! -e absent ]
    mkdir run/summary
    merge 0 run
    assert_status 2
    assert_contains "$stderr" "cannot write run/summary"
    merge 0 run --mpi lam
    assert_status 2
}

@test "long work shows progress on a terminal, and only there" {
    local slowed=(env LD_PRELOAD="$(library tests/merge/meddler.c)" SLOW_OPENING=.strata)
    job script -qec "${slowed[*]} $STRATA report run" /dev/null
    assert_contains "$output" "reading node files: 100% (4 of 4)"
    job script -qec "$MPIRUN -n 2 ${slowed[*]} $STRATA merge run" /dev/null
    assert_contains "$output" "node files: 100% (2 of 2)"
    rm run/summary
    job "${slowed[@]}" "$STRATA" report run
    assert_lacks "$output$stderr" "reading node files"
}

# Starts a job that sleeps on another node, and sets `far` to its process.
start_far() {
    rm -rf run
    env LD_PRELOAD="$LIBSTRATA $(library tests/hang/nodes.c)" NODE_NAME=far STRATA_WITH=profile \
        STRATA_OUT="$PWD/run" "$(program tests/merge/sleeper.c)" >started 3>&- &
    far=$!
    until [ -s started ]; do
        kill -0 $far
        sleep 0.1
    done
}

@test "a job that runs on another node is merged with a warning, until it is said to have ended" {
    start_far
    merge 0 run
    kill -9 $far
    assert_contains "$stderr" "the job is still running"
    merge 0 run --ended
    assert_lacks "$stderr" "still running"
    assert_equal "$(report run .run.outcome)" killed
}

# bats test_tags=slow
@test "a job that was killed on another node is waited for, and is not taken for running" {
    start_far
    kill -9 $far
    assert_equal "$(report run .run.outcome)" running
    merge 0 run
    rm run/node-*
    assert_equal "$(report run .run.outcome)" killed
}
