#!/usr/bin/env bats
# bats file_tags=once
# `strata cc`: exact heap types, from a build that is otherwise the same.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load lib

setup() {
    common_setup
    [ -x "$BUILD/libexec/strata/find-sites" ] || skip 'Strata was built without libclang'
    SITES=$ROOT/$CASES/sites.c
}

@test "gcc, compiling and linking apart: the code and the dependencies stay the same" {
    mkdir plain
    "$MPICC" -O2 -DREAL=double -MD -MT sites.o -c "$SITES" -o plain/sites.o
    "$STRATA" cc "$MPICC" -O2 -DREAL=double -MD -c "$SITES"
    cmp sites.d plain/sites.d
    assert_equal "$(objdump -dr sites.o | tail -n +3)" "$(objdump -dr plain/sites.o | tail -n +3)"
    assert_equal "$(echo ./*)" './plain ./sites.d ./sites.o'
    "$STRATA" cc "$MPICC" sites.o -gz -Wl,--gc-sections -o sites
    checked 1 ./sites
    WITHOUT='in C..' assert_cases "$CASES/sites.c"
}

@test "g++ and clang++, compiling and linking at once" {
    "$STRATA" cc "$MPICXX" -g -DREAL=double "$SITES" -osites
    checked 1 ./sites
    WITHOUT='if optimised' assert_cases "$CASES/sites.c"
    use_clang
    "$STRATA" cc "$MPICXX" -g -O2 -DREAL=double -x c++ "$SITES"
    checked 1 ./a.out
    assert_cases "$CASES/sites.c"
}

@test "other commands, and failures, pass through unchanged" {
    printf '#include <stdlib.h>\nint *f(void) { int g(void) { return 1; } return malloc(g()); }\n' >nested.c
    echo 'int broken(' >broken.c
    job "$STRATA" cc gcc -c nested.c
    assert_status 0
    assert_equal "$output$stderr" ''
    assert_equal "$("$STRATA" cc gcc -E nested.c)" "$(gcc -E nested.c)"
    "$STRATA" cc gcc -x c -c - -o piped.o <nested.c
    "$STRATA" cc gcc -c nested.c -o /dev/null
    assert_contains "$(nm piped.o)" ' T f'
    job "$STRATA" cc gcc -c broken.c
    assert_status 1
    assert_equal "$stderr" "$(gcc -c broken.c 2>&1)"
    run -127 "$STRATA" cc no-such-compiler -c nested.c
    assert_contains "$output" 'cannot run no-such-compiler'
}

@test "without libclang the command still builds, and says what is missing" {
    mkdir -p bare/bin && cp "$STRATA" bare/bin
    assert_lacks "$(ldd "$STRATA")" clang
    job bare/bin/strata cc "$MPICC" -DREAL=double -c "$SITES"
    assert_status 0
    assert_contains "$stderr" 'built without libclang'
    [ -s sites.o ]
}
