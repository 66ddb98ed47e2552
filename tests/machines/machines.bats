#!/usr/bin/env bats
# The core on other processors, under qemu, against a small MPI of the test's own.
# bats file_tags=once

load ../lib/common

HERE=$BATS_TEST_DIRNAME
TOOLS=$ROOT/tests/core/tools

# Usage: build NAME SOURCE [FLAG...]. Builds ./NAME.so and ./NAME.a.
build() {
    "$CC" -O2 -fPIC -D_GNU_SOURCE -I"$HERE" -I"$ROOT/include" "-DNAME=\"$1\"" "${@:3}" -c "$2" -o "$1.o"
    "$CC" -shared "$1.o" -Wl,-z,now,-z,relro -o "$1.so"
    ar rcs "$1.a" "$1.o"
}

build_library() {
    build mpich "$HERE/library.c"
    build mpichfort "$HERE/bindings.c"
    mkdir lib
    "$CC" -shared mpich.o -Wl,-soname,libmpich.so.12 -o lib/libmpich.so.12
    "$CC" -shared mpichfort.o lib/libmpich.so.12 -Wl,-soname,libmpichfort.so.12 -o lib/libmpichfort.so.12
}

# The cross-built core goes beside a copy of this machine's `strata`, as on a cluster's login node.
build_core() {
    mkdir -p prefix/bin
    printf 'MPICC_mpich=%s\nMPILIB_mpich=%s\n' "$CC" "$PWD/lib/libmpich.so.12" >prefix/found.mk
    make -s -j2 -C "$ROOT" -o "$PWD/prefix/found.mk" BUILD="$PWD/prefix" CC="$CC" CFLAGS=-O1 WERROR=-Werror \
        "$PWD/prefix/lib/libstrata.so" "$PWD/prefix/lib/strata/prelinked-core.o"
    cp "$STRATA" prefix/bin
}

assert_chain_works() {
    assert_status 0
    assert_equal "$(grep barriers <<<"$output")" "$(printf '%s: 3 barriers, 0 allreduces\n' top tool tool bottom)"
    assert_lines "$output" "level 7 text 0 0.5 1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 9 9.5" 2
    assert_lines "$output" "called from main" 3
    assert_contains "$output" "clock 13.5, sum 819"
}

# Usage: check_machine TRIPLET QEMU
check_machine() {
    CC=$1-gcc
    unsanitized "the core under test is built anew, for an emulated processor"
    type "$CC" "$2" || skip "$CC or $2 is not installed"
    build_library
    build_core
    build top "$TOOLS/counter.c" -fno-plt
    build tool "$TOOLS/counter.c" -DLOOKS_UP=RTLD_NEXT -DPREFIX='"MPI_"'
    build bottom "$TOOLS/counter.c" -DTABLE
    build listener "$TOOLS/listener.c"
    build witness "$HERE/witness.c"
    configure "globalpcontrol on" "module "{top,listener,tool,witness,tool,listener,bottom}

    "$CC" -rdynamic "$HERE/program.c" lib/libmpichfort.so.12 lib/libmpich.so.12 -Wl,-rpath,"$PWD/lib" -o app
    job "$2" -L "/usr/$1" -E LD_PRELOAD="$PWD/prefix/lib/libstrata.so" ./app
    assert_chain_works

    build tool "$TOOLS/counter.c"
    build bottom "$TOOLS/counter.c"
    # No zlib is installed for this machine, and the witness records nothing.
    echo 'void deflate(void) {} void crc32(void) {}' | "$CC" -c -x c - -o zlib.o
    ar rcs lib/libz.a zlib.o
    "$CC" -c "$HERE/program.c"
    prefix/bin/strata prelink -- "$CC" -static program.o mpichfort.a mpich.a -Llib -o static
    job "$2" ./static
    assert_chain_works
}

@test "AArch64, with stubs in assembly: preloaded, and prelinked statically" {
    check_machine aarch64-linux-gnu qemu-aarch64
}

@test "PowerPC, with stubs in C: preloaded, and prelinked statically" {
    check_machine powerpc64le-linux-gnu qemu-ppc64le
}
