#!/usr/bin/env bats
# What the module API promises.
# shellcheck disable=SC2154 # bats sets stderr

load core

offer() {
    library tests/core/tools/service.c
}

# Usage: ask SIGNATURE NEEDS
ask() {
    library tests/core/tools/service.c "-DSIGNATURE=\"$1\"" "-DNEEDS=\"$2\""
}

@test "the example module builds with pkg-config outside the tree, against an install that was moved" {
    # Nothing may be built anew, as other tests are using the tree.
    make -s -C "$ROOT" -o FORCE BUILD="${BUILD#"$ROOT"/}" install DESTDIR="$PWD/stage" PREFIX=/opt/strata
    mv stage/opt/strata moved
    cp "$ROOT/examples/module/bigsend.c" .
    read -ra flags < <(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags strata)
    "$MPICC" -shared -fPIC "${flags[@]}" bigsend.c -o bigsend.so
    sender=$(program tests/core/programs/callers.F90 -DMODULE -w)

    job moved/bin/strata run --with ./bigsend.so --set bigsend.limit=11 -- "$MPIRUN" -n 2 "$sender"
    assert_status 0
    assert_lines "$stderr" "strata: warning: bigsend: a send with tag 0 is above the limit" 1
    job moved/bin/strata run --with ./bigsend.so --set bigsend.limit=12 -- "$MPIRUN" -n 2 "$sender"
    assert_status 0
    assert_lacks "$stderr" "above the limit"
}

@test "a needed provider is added and opened first, and each subscriber gets the nearest" {
    cp "$(offer)" offer.so
    user=$(ask uint64_t offer)
    configure "module $user" "module $(counter tool)" "module $user" "module offer" "argument value 7"
    PNMPI_LIB_PATH=$PWD preloaded 2 "$(barriers)"
    assert_status 0
    assert_equal "$(grep 'rank 1' <<<"$output" | xargs)" "rank 1 of 2 was told 42 rank 1 of 2 was told 7"
    assert_lines "$output" closed 4
}

@test "a service with another signature, or none, stops the job with one message" {
    stack "$(offer)" "$(ask double '')"
    preloaded 2 "$(barriers)"
    assert_failure
    assert_lines "$stderr" ".pnmpi.conf:2: ask: needs the service 'answer' with the signature 'double', but offer offers 'uint64_t'" 1
    assert_lacks "$output" computing

    stack "$(ask uint64_t '')"
    preloaded 2 "$(barriers)"
    assert_failure
    assert_lines "$stderr" ".pnmpi.conf:1: ask: needs the service 'answer', which no module offers" 1
}

@test "a module that refuses a value names the argument's line, with its hint" {
    configure "module $(offer)" "# a comment" "argument value 13"
    preloaded 2 "$(barriers)"
    assert_failure
    assert_lines "$stderr" ".pnmpi.conf:3: offer: 13 is unlucky" 1
    assert_lines "$stderr" "strata: hint: try 14" 1
}

@test "a module hooks a libc function, and its findings are merged, with their line" {
    stack "$(library tests/core/tools/hooker.c)"
    preloaded 2 "$(barriers -no-pie)" hostid
    assert_status 0
    assert_equal "$(report run '.findings | map([.kind, .ranks, .where.line])')" \
        "[[\"anomaly\",\"0-1\",$(line_of tests/core/programs/barriers.c HOSTID\ )]]"
}
