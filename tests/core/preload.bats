#!/usr/bin/env bats
# The preload is harmless where it is not wanted.
# shellcheck disable=SC2154 # bats sets stderr

load core

symbols() {
    nm -D --defined-only "$1" | awk '$2 ~ /[TW]/ { print $3 }' | LC_ALL=C sort
}

@test "every function that the library exports has an entry point" {
    symbols "$MPILIB" | grep -E '^MPIX?_.*[a-z]' >wanted
    [ "$(wc -l <wanted)" -gt 400 ]
    assert_equal "$(symbols "$LIBSTRATA" | LC_ALL=C comm -13 - wanted)" ""
}

# bats test_tags=once
@test "the preloaded library exports only MPI's names and the API, and needs only libc" {
    assert_equal "$(nm -D --defined-only "$LIBSTRATA" | awk '{ print $3 }' | grep -Ev '^(MPIX?|mpix?|strata)_')" ""
    for name in $(nm -D --defined-only "$LIBSTRATA" | awk '/ strata_/ { print $3 }'); do
        grep -qw "$name" "$ROOT"/include/strata/*.h || fail "$name is in no public header"
    done
    assert_equal "$(readelf -d "$LIBSTRATA" | grep NEEDED | grep -Ev 'lib(c|dl|pthread)\.so|ld-linux|san\.so')" ""
}

@test "shells and launchers that inherit the preload work, even with a broken configuration" {
    configure "nonsense"
    export LD_PRELOAD=$LIBSTRATA
    job bash -c "ls / >/dev/null && /usr/bin/python3 -c 'print(1 + 1)' && $MPIRUN -n 2 sh -c 'echo rank'"
    unset LD_PRELOAD
    assert_status 0
    assert_equal "$(xargs <<<"$output")|$stderr" "2 rank rank|"
    assert_equal "$(ls -A)" .pnmpi.conf
}

@test "a bare preload with no configuration loads nothing and writes nothing" {
    job "$MPIRUN" -n 2 env LD_PRELOAD="$LIBSTRATA" LD_DEBUG=files "$(barriers)"
    assert_status 0
    assert_lacks "$stderr" "lib/strata/"
    assert_lacks "$stderr" "strata:"
    assert_equal "$(ls -A)" ""
}

@test "a program that probes for MPI functions gets the answers that it gets without Strata" {
    cc -D_GNU_SOURCE "$ROOT/tests/core/programs/prober.c" -o without-mpi
    assert_equal "$(LD_PRELOAD=$LIBSTRATA ./without-mpi)" "0 0 0 0"
    with_mpi=$(program tests/core/programs/prober.c -Wl,--no-as-needed)
    assert_equal "$(LD_PRELOAD=$LIBSTRATA "$with_mpi")" "$("$with_mpi")"
}

# bats test_tags=once
@test "a serial stand-in for MPI is called as before" {
    cc -shared -fPIC -DSTAND_IN "$ROOT/tests/core/programs/serial.c" -o libserial.so
    cc "$ROOT/tests/core/programs/serial.c" ./libserial.so -o serial
    stack profile
    assert_equal "$(LD_PRELOAD=$LIBSTRATA ./serial)" "3 5"
}
