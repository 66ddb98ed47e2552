#!/usr/bin/env bats
# bats file_tags=once
# Programs that say little of themselves, or hide what they do; and the module's other users.

load ../lib/common
load lib

FEW=tests/types/programs/few.c

kinds() {
    report run '[.findings[] | .kind + " " + .severity + " of " + .object] | sort | join("; ")'
}

coverage() {
    "$STRATA" report run | grep '^Checked'
}

@test "a finding shows both layouts, and a module can ask for the type at any address" {
    WITH=$(library "$CASES/asker.c") checked 1 "$(program "$CASES/variables.c" -w -pthread -O0)"
    assert_contains "$output" 'stack s+8 of 24, exact: double in struct S {0: int a, 8: double d[2]} of 24 bytes'
    assert_contains "$output" 'stack s+4 of 24, exact: nothing in struct S'
    assert_contains "$output" 'global table+72 of 800, exact: double in 100 x double'
    assert_contains "$output" 'thread mine+0 of 16, exact: int in 4 x int'
    [ -n "$SANITIZER" ] || assert_contains "$output" 'heap +0 of 12, inexact: nothing in 12 bytes of unknown type'
    assert_contains "$output" $'\nunknown\n'
    local line
    line=$(line_of "$CASES/variables.c" 'SEND(&s, 1, packed)')
    assert_equal "$(report run ".findings[] | select(.where.line == $line) | .message")" \
        "the send buffer of MPI_Send_init has MPI_DOUBLE where the stack variable 's' has padding, at byte 4. The call has 1 x {0: MPI_INT, 4: 2 x MPI_DOUBLE} of extent 24; the memory holds struct S {0: int a, 8: double d[2]} of 24 bytes"
}

@test "a separate debug file is found, and without one the buffers are counted as unknown" {
    objcopy --only-keep-debug "$(program $FEW -O2 -no-pie)" few.debug
    objcopy --strip-all --add-gnu-debuglink=few.debug "$(program $FEW -O2 -no-pie)" few
    checked 1 ./few
    assert_cases $FEW
    assert_equal "$(coverage)" 'Checked: 7 of 7 buffer types, 7 of 7 buffer extents'

    objcopy --only-keep-debug "$(program $FEW -O0)" few.debug
    checked 1 ./few
    unsanitized "a sanitizer brings its own allocator"
    assert_equal "$(kinds)" "buffer-overrun error of a heap block"
    assert_equal "$(coverage)" 'Checked: 0 of 7 buffer types (7 unchecked), 2 of 7 buffer extents (5 unchecked)'
}

@test "without its split units, a program's symbols still give extents" {
    "$MPICC" -g -gsplit-dwarf -c "$ROOT/$FEW" && "$MPICC" few.o -o few "${RUNTIME[@]}"
    checked 1 ./few
    assert_cases $FEW
    rm few.dwo
    checked 1 ./few
    assert_contains "$(kinds)" "buffer-overrun error of the static variable 'table'"
    unsanitized "a sanitizer brings its own allocator"
    assert_contains "$(kinds)" "buffer-overrun error of a heap block"
    assert_equal "$(report run '.findings | length')" 2
}

@test "no free goes unseen, and threads may allocate and send at once" {
    unsanitized "a sanitizer refuses RTLD_DEEPBIND"
    checked 1 "$(program "$CASES/unseen.c" -w -O1 -fopenmp)" "$(library "$CASES/plugin.c")"
    assert_cases "$CASES/unseen.c"
    assert_equal "$(report run '[.findings[].count // 1] | max')" 1200
}

@test "another allocator gives no error on the heap" {
    unsanitized "a sanitizer must be the only allocator"
    checked 1 "$(program $FEW "$ROOT/$CASES/allocator.c" -fno-builtin)"
    WITHOUT='on the heap' assert_cases $FEW
    checked 1 "$(program $FEW -Wl,--no-as-needed "$(library "$CASES/allocator.c" -fno-builtin)")"
    assert_contains "$(kinds)" 'buffer-overrun warning of a heap block'
    assert_lacks "$(kinds)" 'error of a heap block'
}

@test "heap=off leaves the allocator alone" {
    job "$STRATA" run --with types --set types.heap=off --out run -- "$MPIRUN" -n 1 "$(program "$FEW" -O0)"
    WITHOUT='on the heap' assert_cases "$FEW"
}

@test "annotations type a pool, end with it, and do nothing without Strata" {
    checked 1 "$(program "$CASES/pools.c" -O2 -no-pie -fno-pic -Wall -Wextra -Werror)"
    assert_cases "$CASES/pools.c"
    job "$MPIRUN" -n 1 "$(program "$CASES/pools.c" -O2 -no-pie -fno-pic -Wall -Wextra -Werror)"
    assert_status 0
}

@test "a prelinked program is checked as well" {
    "$MPICC" -g -I"$BUILD/include" -c "$ROOT/$FEW" "$ROOT/$CASES/pools.c"
    "$STRATA" prelink --with types -- "$MPICC" few.o -o few "${RUNTIME[@]}"
    job "$STRATA" run --out run -- "$MPIRUN" -n 1 ./few
    assert_cases $FEW
    rm -r run
    "$STRATA" prelink --with types -- "$MPICC" pools.o -o pools "${RUNTIME[@]}"
    job "$STRATA" run --out run -- "$MPIRUN" -n 1 ./pools
    assert_contains "$(kinds)" 'type-mismatch error of an annotated block'
    # It cannot see munmap, so what may be stale is a warning.
    assert_equal "$(found | grep "^$(line_of "$CASES/pools.c" 'SEND(mmap') " | cut -d ' ' -f 3 | sort -u)" warning
}

@test "a child that is forked while a pool is being annotated can free memory" {
    checked 1 "$(program "$CASES/forks.c" -pthread)"
    assert_equal "$output" "the last child's status is 0"
}

@test "a hook leaves a slot alone that the MPI has patched, and takes any other" {
    local name patcher
    for name in mca_patcher.so libother.so.0; do
        cp "$(library "$CASES/patcher.c" -DLIBRARY "-Wl,-soname,$name")" "$name"
        patcher=$(program "$CASES/patcher.c" -pie -fPIE -Wl,-z,norelro "$PWD/$name" "-Wl,-rpath,$PWD")
        WITH=$(library tests/core/tools/hooker.c) checked 1 "$patcher"
        echo "$output, $(report run '.findings | length') hooked" >>seen
    done
    assert_equal "$(cat seen)" $'patched, 0 hooked\nnot patched, 1 hooked'
}
