#!/usr/bin/env bats
# `strata prelink`: the same configuration, as part of the program.
# shellcheck disable=SC2154 # bats sets stderr

load ../core/core

# Usage: archive NAME SOURCE [FLAG...]. Builds ./NAME.a.
archive() {
    local compiler=$MPICC
    [[ $2 != *.cpp ]] || compiler=$MPICXX
    "$compiler" -g -w -fno-builtin-printf -D_GNU_SOURCE -I"$BUILD/include" "-DNAME=\"$1\"" "${@:3}" -c "$ROOT/$2" -o "$1.o"
    ar rcs "$1.a" "$1.o"
}

counters() {
    for name in "$@"; do
        archive "$name" tests/core/tools/counter.c
    done
}

# Usage: prelink COMPILER SOURCE [FLAG...]. Builds ./app with ./.pnmpi.conf, which it then removes.
prelink() {
    job "$STRATA" prelink --config .pnmpi.conf -- "$1" -g -w "$ROOT/$2" -o app "${@:3}" "${RUNTIME[@]}"
    assert_status 0
    rm .pnmpi.conf
}

# Prints the flags that link Debian's MPICH with no shared library, and builds what Debian leaves out.
static_flags() {
    cc -c "$BATS_TEST_DIRNAME/no_udev.c"
    echo -static no_udev.o -Wl,--undefined=ucp_global_init -lmpich -lhwloc -lucp \
        -Wl,--whole-archive -luct -lucs -Wl,--no-whole-archive -lucm -lnuma -lm
}

@test "duplicates, C++ among them, have their own globals, and none counts another's report" {
    counters top bottom
    archive tool tests/core/tools/counter.c -O2
    archive unique tests/core/tools/unique.cpp
    stack top.a tool ./tool unique unique bottom.o
    prelink "$MPICXX" tests/core/programs/bindings.cpp
    job "$MPIRUN" -n 2 ./app
    assert_status 0
    assert_equal "$(grep -v '^tool' <<<"$output")" "$(printf '%s: 2 barriers, 0 allreduces\n' top bottom)"
    assert_lines "$output" "tool: 2 barriers, 0 allreduces" 6
    assert_lacks "$(ldd app)" strata
    assert_equal "$(find . "$TMPDIR" -name 'strata-*')" ""
}

@test "a tool's own calls reach its own wrappers and those below, and saved pointers lead down" {
    counters top bottom
    archive tool tests/core/tools/counter.c -DREENTERS -DSAVES
    stack top tool tool bottom
    prelink "$MPICC" tests/core/programs/barriers.c -no-pie
    job "$MPIRUN" -n 1 ./app
    assert_equal "$(grep barriers <<<"$output" | cut -d , -f 1 | xargs)" \
        "top: 3 barriers tool: 3 barriers tool: 3 barriers bottom: 3 barriers"
    assert_contains "$output" "top: 3 barriers, 0 allreduces"
}

@test "built-in modules, services and every Pcontrol argument work, with or without strata run" {
    archive listener tests/core/tools/listener.c
    archive offer tests/core/tools/service.c
    archive ask tests/core/tools/service.c -DSIGNATURE='"uint64_t"' -DNEEDS='"offer"'
    configure "globalpcontrol on" "module profile" "module listener" "module ask" "module offer" \
        "argument value 7" "stack other" "module listener"
    PNMPI_LIB_PATH=$PWD prelink "$MPICC" tests/core/programs/barriers.c
    job "$MPIRUN" -n 2 env STRATA_OUT=run ./app pcontrol
    assert_status 0
    assert_lines "$output" "level 7 text 0 0.5 1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 9 9.5" 4
    assert_lines "$output" "MPI is up" 8
    assert_contains "$output" "rank 1 of 2 was told 7"
    assert_equal "$(calls) $(report run '[.run.outcome, .profile[0].where.function]')" \
        'Barrier=6 Finalize=2 Init=2 Pcontrol=2 ["finished","main"]'

    job "$STRATA" run --out again -- "$MPIRUN" -n 2 ./app pcontrol
    assert_status 0
    assert_equal "$(calls again) $(report again .findings)" "$(calls) []"
}

@test "a switch routes calls to its stacks" {
    counters single pair rest
    configure "module commsize-switch" "argument sizes 1 2" "argument stacks single pair" "module rest" \
        "stack single" "module single" "stack pair" "module pair"
    prelink "$MPICC" tests/core/programs/barriers.c
    job "$MPIRUN" -n 2 ./app
    assert_status 0
    assert_equal "$(grep barriers <<<"$output" | cut -d , -f 1 | xargs)" \
        "rest: 0 barriers single: 0 barriers pair: 3 barriers"
}

@test "PnMPI modules keep their hooks, arguments, services and stacks" {
    archive relay tests/prelink/relay.c
    archive server tests/prelink/relay.c -DSERVES
    counters aside
    configure "module server" "argument word first" "module relay" "argument word second" "module relay" \
        "argument word third" "argument leave-for aside" "stack aside" "module aside"
    prelink "$MPICC" tests/core/programs/barriers.c
    job "$MPIRUN" -n 1 ./app
    assert_status 0
    assert_contains "$output" "aside: 3 barriers"
    assert_equal "$(grep saw <<<"$output" | xargs)" "first saw 3 second saw 3 third saw 3"
    assert_lines "$output" "the service runs at entry 0" 3
}

@test "Fortran calls are seen once, at their lines" {
    for interface in -DMODULE -DF08; do
        counters top
        stack top profile
        prelink "$MPIFC" tests/core/programs/callers.F90 "$interface"
        job "$MPIRUN" -n 2 env STRATA_OUT="run$interface" ./app
        assert_fortran_seen "run$interface"
    done
}

@test "a fully static program, in C and in Fortran" {
    [ -e "$(dirname "$MPILIB")/libmpich.a" ] && [ "$MPI" = mpich ] || skip "this MPI has no archive"
    unsanitized "a sanitizer's runtime cannot be linked fully statically"
    read -ra flags < <(static_flags)
    counters top bottom
    archive listener tests/core/tools/listener.c
    configure "module top" "module profile" "module listener" "pcontrol on" "module bottom"
    cp .pnmpi.conf kept
    prelink "$MPICC" tests/core/programs/barriers.c "${flags[@]}"
    assert_equal "$(readelf -d app | xargs)" "There is no dynamic section in this file."
    job "$MPIRUN" -n 2 env STRATA_OUT=run ./app pcontrol
    assert_status 0
    assert_lines "$output" ": 3 barriers, 0 allreduces" 2
    assert_lines "$output" "8 8.5 9 9.5" 2
    assert_equal "$(count_of MPI_Barrier) $(report run .run.outcome)" "6 finished"

    configure "module profile"
    prelink "$MPICC" tests/core/programs/ending.c -D_GNU_SOURCE "${flags[@]}"
    for how in segv mpi-error; do
        job "$MPIRUN" -n 2 env STRATA_OUT="$how" ./app "$how"
        assert_equal "$(report "$how" '[.findings[0].kind, .findings[0].ranks]')" '["crash","1"]'
    done
    job "$MPIRUN" -n 1 env STRATA_OUT=recovered ./app recover
    assert_contains "$output" "handler mine; SIGQUIT unhandled"

    mv kept .pnmpi.conf
    prelink "$MPIFC" tests/core/programs/callers.F90 -DF08 -lmpichfort "${flags[@]}"
    job "$MPIRUN" -n 2 env STRATA_OUT=fortran ./app
    assert_fortran_seen fortran
}

@test "the program may call a tool's own functions" {
    archive tool tests/core/tools/delegate.c
    stack tool tool
    prelink "$MPICC" tests/core/programs/barriers.c -DMPI_Barrier=delegate_barrier -s
    job "$MPIRUN" -n 1 ./app
    assert_equal "$(grep delegate <<<"$output" | sort | xargs)" "delegate: 0 calls delegate: 3 calls"
}

# bats test_tags=once
@test "a shared object, a file that is no archive, a tool on the command and a command that links nothing are refused" {
    link=("$MPICC" "$ROOT/tests/core/programs/barriers.c" -o app "${RUNTIME[@]}")
    echo text >text.a
    for mistake in "$(counter tool):is a shared object" "text.a:cannot link" "absent.a:absent.a"; do
        configure "module profile" "module ${mistake%:*}"
        job "$STRATA" prelink --config .pnmpi.conf -- "${link[@]}"
        assert_status 1
        assert_lines "$stderr" ".pnmpi.conf:2: " 1
        assert_contains "$stderr" "${mistake#*:}"
        [ ! -e app ]
    done
    counters own
    job "$STRATA" prelink --with profile -- "${link[@]}" own.a
    assert_status 1
    assert_contains "$stderr" "own.a wraps MPI_Finalize"
    job "$STRATA" prelink --with profile -- "${link[@]}" -c
    assert_status 1
    assert_contains "$stderr" "links no MPI library"
    job "$STRATA" prelink --with profile -- "${link[@]}" -lnothing
    assert_status 1
    assert_contains "$stderr" "cannot find -lnothing"
    assert_equal "$(find "$TMPDIR" -name 'strata-*')" ""
}
