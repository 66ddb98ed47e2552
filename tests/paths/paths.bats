#!/usr/bin/env bats
# The provider `paths`: each call's path is the one that an unwinder finds.

load ../lib/common

PROGRAMS=tests/paths/programs

# Usage: audited LIST RANKS COMMAND... Runs a job with the auditor after the modules of the list.
audited() {
    rm -rf run
    job "$STRATA" run --with "${1:+$1,}$(library $PROGRAMS/auditor.c)" --out run -- "$MPIRUN" -n "${@:2}"
    assert_status 0
}

@test "paths are exact with twin callers, alloca, aligned frames, recursion, signals and threads" {
    # libunwind takes a lock as a thread ends, when ThreadSanitizer has already forgotten the thread.
    if [ "$SANITIZER" = tsan ]; then
        cc -shared -x c /dev/null -o libunwind.so.8
        export LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    fi
    for level in -O0 -O2; do
        audited '' 1 "$(program $PROGRAMS/stacks.c $level -pthread)"
        assert_contains "$output" 'wrong=0 lost=0'
        assert_contains "$output" 'calls=5814 '
    done
}

@test "a module gets one edge before and after its call, also from beyond another tool" {
    auditor=$(library $PROGRAMS/auditor.c)
    for between in '' "module $(library tests/modules/programs/chatty_tool.c)"; do
        configure 'module paths' "$between" "module $auditor"
        rm -rf run
        AUDIT_EARLY=1 preloaded 1 "$(program $PROGRAMS/stacks.c -O2 -pthread)"
        assert_contains "$output" 'calls=5814 wrong=0 lost=0'
    done
}

@test "a full graph loses calls and keeps the others exact" {
    configure 'module paths' 'argument states 20' "module $(library $PROGRAMS/auditor.c)"
    preloaded 1 "$(program $PROGRAMS/stacks.c -O2 -pthread)"
    assert_status 0
    assert_contains "$output" 'calls=5814 wrong=0'
    assert_lacks "$output" 'lost=0'
    [ "${output##*states=}" -le 20 ]
}

@test "paths are exact where a recursion reaches one call by hundreds of ways" {
    audited '' 1 "$(program $PROGRAMS/tree.c -O2 -pthread)" 8 2000
    assert_contains "$output" 'calls=4002 wrong=0 lost=0 states=514'
}

@test "a program with a stack that cannot be unwound goes on, with its modes and its handler" {
    [ "$(uname -m)" = x86_64 ] || skip "the program switches stacks in assembly"
    job "$STRATA" run --with default,types --out run -- "$MPIRUN" -n 1 "$(program $PROGRAMS/rootless.c -O2 -lm)"
    assert_status 0
    assert_equal "$output" 'calls=900 rounding=kept mask=kept faults=1'
    assert_equal "$(report run '[.run.outcome, .findings]')" '["finished",[]]'
}

@test "paths are exact in Fortran" {
    audited '' 1 "$(program $PROGRAMS/twins.f90)"
    assert_contains "$output" 'calls=22 wrong=0 lost=0 states=6'
}

@test "paths are exact in Python" {
    needs_application mpi4py
    audited '' 1 /usr/bin/python3 -c 'from mpi4py import MPI
for _ in range(50): MPI.COMM_WORLD.Barrier(); list(map(lambda _: MPI.COMM_WORLD.Barrier(), [1]))'
    assert_contains "$output" 'wrong=0 lost=0'
    assert_contains "$output" 'calls=102 '
}

@test "paths are exact in a prelinked program, which is static where the MPI allows it" {
    flags=("${RUNTIME[@]}")
    if [ -z "$SANITIZER" ] && [ "$MPI" = mpich ] && [ -e "$(dirname "$MPILIB")/libmpich.a" ]; then
        flags=(-static "$ROOT/tests/prelink/no_udev.c" '-Wl,--undefined=ucp_global_init' -lmpich -lhwloc
            -lucp '-Wl,--whole-archive' -luct -lucs '-Wl,--no-whole-archive' -lucm -lnuma -lm)
    fi
    "$MPICC" -D_GNU_SOURCE -I"$BUILD/include" -c "$ROOT/$PROGRAMS/auditor.c"
    configure 'module ./auditor.o'
    job "$STRATA" prelink --config .pnmpi.conf -- "$MPICC" -O2 -w "$ROOT/$PROGRAMS/stacks.c" -o app "${flags[@]}"
    assert_status 0
    job "$MPIRUN" -n 1 env STRATA_OUT=run ./app
    assert_contains "$output" 'calls=5814 wrong=0 lost=0'
}
