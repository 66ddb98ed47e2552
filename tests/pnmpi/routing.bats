# Where the calls of PnMPI's modules go.

load lib

# Usage: named MODULE NAME. Prints the lines of one instance.
named() {
    printf 'module %s\nargument name %s\n' "$1" "$2"
}

# Usage: switched ORDER [FLAG...]. The handles: 0 router, 1 d1, 2 d2, 4 a1, 5 a2, 7 b1, 9 nothing.
switched() {
    tool router router.c "${@:2}"
    tool fixed witness.c
    tool tracked witness.c -DTRACKED
    configure 'module router' "argument order $1" "$(named fixed d1)" "$(named tracked d2)" \
        'stack a' "$(named tracked a1)" "$(named fixed a2)" 'stack b' "$(named fixed b1)" 'stack c'
}

@test "patched, byte-patched and unpatched modules and plain tools form one chain" {
    tool fixed witness.c
    tool tracked witness.c -DTRACKED
    tool unpatched witness.c -DUNPATCHED -DTRACKED
    tool plain plain.c
    tool generated generated.cpp
    "$PATCH" unpatched.so patched.so
    "$PATCH" generated.so generated.so
    LC_ALL=C sed 's/PMPI_/XMPI_/g' plain.so >bytes.so
    configure 'globalpcontrol on' "$(named tracked t1)" "$(named fixed f1)" 'module bytes' \
        "$(named unpatched u)" 'module plain' "$(named patched p)" 'module generated' \
        "$(named fixed f2)" "$(named tracked t2)"
    play init barrier exchange wtick pcontrol finalize
    assert_output 'init: t1 f1 u p f2 t2' 'barrier: t1 f1 plain u plain p generated@6 f2 t2' \
        'exchange: t1 f1 u p f2 t2 t1 f1 u p f2 t2' 'wtick: t1 f1 plain u plain p f2 t2' \
        'pcontrol: t1=195 f1=195 u=195 p=195 f2=195 t2=195' 'finalize: t1 f1 u p f2 t2'

    job "$MPIRUN" -n 1 "$PNMPI" -q -f -m . "$(program tests/pnmpi/programs/steps.F90)"
    assert_output ' t1 f1 u p f2 t2 t1 f1 plain u plain p generated@6 f2 t2 t1 f1 u p f2 t2'
}

@test "NewStack starts at any handle, and a switch that initialises its own stack first works" {
    switched -ab
    play init 0 101 102 103 104 105 107 108 109 199 finalize
    assert_output 'init: d1 d2 a1 a2 b1' '0: d1 d2' '101: d1 d2' '102: d2' '103:' '104: a1 a2' \
        '105: a2' '107: b1' '108:' '109:' '199:' 'finalize: d1 d2 a1 a2 b1'
}

@test "an unpatched switch that initialises its own stack last reaches each stack once" {
    switched ba- -DUNPATCHED
    play init 0 104 finalize
    assert_output 'init: b1 a1 a2 d1 d2' '0: d1 d2' '104: a1 a2' 'finalize: b1 a1 a2 d1 d2'
}

@test "after ChangeStack an XMPI call starts one further down, and an MPI call right there" {
    switched -ab -DMOVING
    play init 204 304 203 303 201 301 307 309 0 299 finalize
    assert_output 'init: d1 d2 a1 a2 b1' '204: a2' '304: a1 a2' '203: a1 a2' '303:' '201: d2' \
        '301: d1 d2' '307: b1' '309:' '0: d1 d2' '299: d1 d2' 'finalize: d1 d2 a1 a2 b1'
}

@test "a service runs at its caller's position, and at its own on a tool's thread" {
    tool server server.c -pthread
    tool fixed witness.c
    configure "$(named server s1)" "$(named fixed w1)" "$(named server s2)" "$(named fixed w2)"
    play init_thread 0 1 finalize
    assert_output 'init_thread: w1 w2' '0: [s1] w1 w2 w1 [s2] w2 w2' \
        '1: [s1] w1 w2 w1 [s1] w1 w2 w2' 'finalize: w1 w2'
}

@test "tools without a line of their own, and one that links libpnmpi, know their position" {
    tool tracked witness.c -DTRACKED
    tool linked witness.c "-L$BUILD/lib" "-Wl,-rpath,$BUILD/lib,--no-as-needed" -lpnmpi
    STRATA_WITH=./tracked.so,./linked.so STRATA_SET=tracked.name=t,linked.name=l play init barrier finalize
    assert_output 'init: t l' 'barrier: t l' 'finalize: t l'

    job "$STRATA" run --with ./tracked.so,./linked.so --set tracked.name=t --set linked.name=l -- \
        "$MPIRUN" -n 1 "$(steps)" init barrier finalize
    assert_output 'init: t l' 'barrier: t l' 'finalize: t l'
}
