#!/usr/bin/env bats
# Each kind of hang is ended, and its rank and line are named.

load hang

setup_file() {
    local stuck name options=(--set hang.after=1s --set hang.action=abort) pids=()
    file_setup
    stuck=$(program tests/hang/stuck.c -pthread)
    launch before-init "${options[@]}" -- "$MPIRUN" -n 2 "$stuck" before-init &
    pids+=($!)
    LD_PRELOAD="$LD_PRELOAD $(library tests/hang/nodes.c)" launch two-nodes "${options[@]}" -- \
        "$MPIRUN" -n 2 "$stuck" loop : -n 2 env NODE_NAME=far "$stuck" loop &
    pids+=($!)
    for name in stopped loop no-work other-path skip-to-receive lone-barrier error-return send-first \
        collective-first thread-dup wrong-tag pairs wildcard polling fence thread-polls refused; do
        make_room 5
        launch "$name" "${options[@]}" -- "$MPIRUN" -n 4 "$stuck" "$name" &
        pids+=($!)
    done
    launch fortran "${options[@]}" -- "$MPIRUN" -n 3 "$(program tests/hang/stuck.f90)"
    [ "$MPI" != openmpi ] ||
        launch python "${options[@]}" -- "$MPIRUN" -n 3 /usr/bin/python3 "$ROOT/tests/hang/stuck.py"
    wait "${pids[@]}"
}

@test "a rank in an endless loop is named alone, with those who wait for it" {
    assert_cause loop hang 2 stuck.c '/* endless */'
    assert_equal "$(found loop '.findings[0].where.function')" refine
    assert_contains "$(found loop '.findings[0].message')" '3 ranks wait for it'
    assert_equal "$(related loop stuck.c 'after the loop' 'select(.ranks != "2") | .ranks')" 0-1
    assert_equal "$(found loop '.waits[] | select(.ranks == "3") | [.call, .peer, .tag]')" '["MPI_Sendrecv","2",0]'
}

@test "and so it is beside a thread that polls, and after a collective that was refused" {
    assert_cause thread-polls hang 2 stuck.c '/* endless */'
    assert_cause refused hang 2 stuck.c '/* endless */'
}

@test "and so it is on another node" {
    assert_cause two-nodes hang 2 stuck.c '/* endless */'
    assert_equal "$(found two-nodes '[.run.nodes, .findings[0].host]')" '[2,"far"]'
}

@test "a rank with no work that skips a collective is the minority" {
    assert_cause no-work deadlock 3 cases.h '/* finalize */'
    assert_equal "$(related no-work stuck.c '/* skipped */' '[.ranks, .call, .communicator]')" \
        '["0-2","MPI_Allreduce","MPI_COMM_WORLD"]'
    assert_cause skip-to-receive deadlock 2 stuck.c 'past the barrier'
    assert_cause fence deadlock 3 stuck.c 'no fence'
}

@test "a rank that takes another path is named, on any communicator" {
    assert_cause other-path deadlock 1 stuck.c '/* other path */'
    assert_contains "$(printed other-path)" 'rank 1 called MPI_Barrier on the row where the others called MPI_Allreduce'
    assert_cause lone-barrier deadlock 1 stuck.c '/* lone barrier */'
}

@test "a rank that returns an error while the rest wait" {
    assert_cause error-return deadlock 1 cases.h '/* finalize */'
    assert_equal "$(related error-return stuck.c deserted '[.ranks, .peer, .tag]')" '["0,2-3","1",3]'
}

@test "all ranks send before they receive" {
    assert_cause send-first deadlock 0-3 stuck.c 'all send'
    assert_equal "$(related send-first stuck.c 'all send' '"\(.ranks)>\(.peer):\(.tag)"' | xargs)" \
        '0>1:5 1>2:5 2>3:5 3>0:5'
}

@test "a collective before the transfer that a peer waits for is a cycle of two" {
    assert_equal "$(found collective-first '[.findings[] | .kind, .ranks]')" '["deadlock","0,3"]'
    assert_equal "$(related collective-first stuck.c 'awaits the transfer' '[.ranks, .peer, .tag]')" '["3","0",6]'
    assert_equal "$(related collective-first stuck.c 'too early' .ranks | xargs)" '0 1-2'
}

@test "a thread that blocks in a hidden MPI_Comm_dup" {
    assert_equal "$(found thread-dup '.findings[0] | [.severity, .ranks, .where.line]')" \
        "[\"error\",\"2\",$(line_of tests/hang/stuck.c 'hidden dup')]"
}

@test "a message with the wrong tag is shown with the line that sent it" {
    assert_cause wrong-tag deadlock 1 stuck.c 'wrong receive'
    assert_equal "$(related wrong-tag stuck.c 'wrong send' '[.ranks, .call, .peer, .tag]')" '["0","MPI_Send","1",115]'
}

@test "MPI_Waitany in two pairs is one finding, at the call that made the request" {
    assert_cause pairs deadlock 0-3 stuck.c 'never answered'
    assert_equal "$(found pairs '.findings[0].count')" 2
    assert_equal "$(related pairs stuck.c '/* waitany */' .call)" MPI_Waitany
}

@test "a wildcard that nobody will answer names its rank, not all who could" {
    assert_cause wildcard deadlock 0 stuck.c '/* wildcard */'
    assert_equal "$(related wildcard stuck.c '/* wildcard */' '[.peer, .tag]')" '["any","any"]'
}

@test "failing tests and probes are no progress, and no proof" {
    assert_cause polling hang 1 stuck.c 'polled for'
}

@test "a stopped rank is the suspect" {
    assert_equal "$(found stopped '[.run.outcome, .findings[0].kind, .findings[0].ranks]')" '["hung","hang","1"]'
    [[ $(status_of stopped) != @(0|124) ]]
}

@test "a rank that never reaches MPI_Init is missing, and the suspect" {
    assert_equal "$(found before-init '[.run.outcome, .run.missing_ranks, .findings[0].kind, .findings[0].ranks]')" \
        '["hung","1","hang","1"]'
    [[ $(status_of before-init) != @(0|124) ]]
}

@test "a hang in Fortran" {
    assert_cause fortran deadlock 1 stuck.f90 '! early'
    assert_equal "$(related fortran stuck.f90 '! skipped' .ranks)" 0,2
}

@test "a hang in Python" {
    needs_application mpi4py
    assert_cause python hang 1 stuck.py '# endless'
    assert_equal "$(related python stuck.py '# waiting' .ranks)" 0,2
    run "$STRATA" report "$BATS_FILE_TMPDIR/python" --all
    assert_contains "$output" 'its last call that could wait'
    assert_lacks "$output" MPI.cpython
    assert_lacks "$output" 'with -g'
}

@test "the wait-for graph is drawn, and listed by --all" {
    run "$STRATA" report "$BATS_FILE_TMPDIR/send-first" --all --dot graph.dot
    assert_status 1
    assert_contains "$output" 'rank 3: MPI_Send (to rank 0, tag 5, on MPI_COMM_WORLD)'
    assert_lines "$(sed -n '/Who waits/,/}/p' graph.dot)" ' -> ' 4
    dot -Tsvg graph.dot -o graph.svg
}
