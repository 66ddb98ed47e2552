# The ways in which a build brings libpnmpi in.
# shellcheck disable=SC2030,SC2031 # each test exports for itself

load lib

two_stacks() {
    tool tracked witness.c -DTRACKED
    configure 'module ./tracked' 'argument name one' 'stack other' 'module ./tracked' 'argument name two'
}

@test "a program that links the library or the archive gets the chain and the service functions" {
    local shared=("-L$BUILD/lib" "-Wl,-rpath,$BUILD/lib,--as-needed" -lpnmpi)
    local archive=(-rdynamic "-Wl,--as-needed,--whole-archive,$BUILD/lib/libpnmpi.a,--no-whole-archive"
        "${RUNTIME[@]}")
    two_stacks
    export PNMPI_BE_SILENT=
    job "$MPIRUN" -n 1 "$(program tests/pnmpi/programs/curious.c "${shared[@]}")"
    assert_output ' one two handle=2 name=two self=-3 outside=1 one two'
    job "$MPIRUN" -n 1 env STRATA_PREFIX="$BUILD" "$(program tests/pnmpi/programs/curious.c "${archive[@]}")"
    assert_output ' one two handle=2 name=two self=-3 outside=1 one two'
}

@test "Fortran programs link libpnmpif, and the banner names their language" {
    two_stacks
    job "$MPIRUN" -n 1 "$(program tests/pnmpi/programs/steps.F90 "-L$BUILD/lib" \
        "-Wl,-rpath,$BUILD/lib,--as-needed" -lpnmpif)"
    assert_status 0
    assert_contains "$output" 'MPI interface: Fortran'
    assert_equal "${lines[-1]}" ' one one two'

    job "$MPIRUN" -n 1 env STRATA_PREFIX="$BUILD" "$(program tests/pnmpi/programs/steps.F90 -DF08 \
        -rdynamic -Wl,--as-needed "$BUILD/lib/libpnmpif.a" "${RUNTIME[@]}")"
    assert_status 0
    assert_contains "$output" 'MPI interface: Fortran'
    assert_equal "${lines[-1]}" ' one one two'
}

@test "with no configuration the banner says so, and pnmpi may run a program that links libpnmpi" {
    job "$MPIRUN" -n 1 "$PNMPI" -f "$(program tests/pnmpi/programs/steps.c "-L$BUILD/lib" \
        "-Wl,-rpath,$BUILD/lib" -lpnmpi)" init finalize
    assert_status 0
    assert_lines "$output" 'No modules loaded.' 1
    job "$MPIRUN" -n 1 "$PNMPI" -f "$(program tests/pnmpi/programs/steps.F90)"
    assert_lines "$output" 'MPI interface: Fortran' 1
}

@test "each header stands alone, in strict C and in C++" {
    local header
    for header in pnmpi.h pnmpi-config.h pnmpi/{xmpi,newstack,hooks,debug_io,service}.h; do
        printf '#include <%s>\nextern int something;\n' "$header" >"$(basename "$header" .h).c"
    done
    "$MPICC" -std=c99 -pedantic -Wall -Wextra -Werror -c -I"$BUILD/include" ./*.c
    "$MPICXX" -x c++ -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -Wall -Wextra -Werror -c \
        -I"$BUILD/include" pnmpi.c hooks.c
}

# bats test_tags=once
@test "a CMake project builds modules and programs against an installation that was moved" {
    local prefix="$PWD/moved here"
    mkdir -p "$prefix"/{bin,share}
    cp -a "$BUILD"/{lib,include} "$prefix"
    cp -a "$BUILD"/bin/pnmpi* "$prefix/bin"
    cp -a "$BUILD/share/cmake" "$prefix/share"
    cmake -S "$ROOT/tests/pnmpi/project" -B tree -DCMAKE_PREFIX_PATH="$prefix" -DMPI_C_COMPILER="$MPICC" \
        -DCMAKE_C_STANDARD_LIBRARIES="${RUNTIME[*]}"
    cmake --build tree
    cmake --install tree
    assert_contains "$(nm -D "$prefix/lib/pnmpi-modules/old.so")" 'U XMPI_Barrier'

    configure 'module new' 'argument name new' 'module old'
    export PNMPI_BE_SILENT=1
    job "$MPIRUN" -n 1 tree/shared init barrier finalize
    assert_output 'init: new' 'barrier: new plain' 'finalize: new'
    job "$MPIRUN" -n 1 env STRATA_PREFIX="$prefix" tree/static init barrier finalize
    assert_output 'init: new' 'barrier: new plain' 'finalize: new'
    job "$MPIRUN" -n 1 "$prefix/bin/pnmpi" "$(steps)" init barrier finalize
    assert_output 'init: new' 'barrier: new plain' 'finalize: new'
}
