#!/usr/bin/env bats
# From the sources to an installation: by the tarball, a git URL and the Debian package.
# bats file_tags=once
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr; each test sets SOURCES for itself

load lib

TOP=strata-$VERSION

unpack() {
    "$ROOT/packaging/make-tarball" "$TOP.tar.gz" "$BUILD"
    mkdir "$AWKWARD"
    tar -xzf "$TOP.tar.gz" -C "$AWKWARD"
    SOURCES=$PWD/$AWKWARD/$TOP
}

# Installs from SOURCES, for the MPI under test, and then removes them.
install_and_remove() {
    (cd "$SOURCES" && CCACHE_BASEDIR=$SOURCES make -s -j"$(nproc)" install MPICC="$MPICC" PREFIX="$1")
    rm -rf "$SOURCES"
}

@test "the tarball has one top folder, and makes itself again without git, after a build" {
    unpack
    assert_equal "$(tar -tzf "$TOP.tar.gz" | cut -d / -f 1 | sort -u)" "$TOP"
    [[ -x $SOURCES/scripts/install && -f $SOURCES/debian/rules && ! -e $SOURCES/.git && ! -e $SOURCES/build ]]

    mkdir "$SOURCES"/{build,objects,strata-app-1}
    touch "$SOURCES"/{build/found.mk,objects/found.mk,strata-app-1/node}
    git init -q .
    make -s -C "$SOURCES" dist BUILD=objects
    make -s -C "$SOURCES" dist BUILD=objects
    cmp "$TOP.tar.gz" "$SOURCES/$TOP.tar.gz"
}

@test "the build names what it misses, and takes headers from CPPFLAGS" {
    mkdir headers
    echo '#error' >headers/jansson.h
    job make -s -C "$ROOT" BUILD="$PWD/tree" CPPFLAGS="-I$PWD/headers" MPICC=/no/mpicc LLVM_PREFIX=/no
    assert_failure
    assert_contains "$stderr" "jansson.h (Debian: libjansson-dev)"
    assert_contains "$stderr" "/no/mpicc cannot build an MPI program"
    assert_lacks "$stderr" zlib.h
}

# bats test_tags=slow
@test "installed from the tarball, in awkward paths, it works with the sources gone" {
    unpack
    install_and_remove "$PWD/$AWKWARD/prefix"
    assert_diagnoses "$PWD/$AWKWARD/prefix"
    mv "$AWKWARD/prefix" moved
    assert_diagnoses "$PWD/moved"
}

# bats test_tags=slow
@test "installed from a git URL, it works with the clone gone" {
    [ -e "$ROOT/.git" ] || skip "these sources are not a git repository"
    SOURCES=$PWD/clone
    git clone -q "file://$ROOT" "$SOURCES"
    install_and_remove ../prefix
    assert_diagnoses "$PWD/prefix"
}

# bats test_tags=slow
@test "the Debian package passes lintian, needs neither MPI, and works with the sources gone" {
    (cd "$ROOT" && dpkg-checkbuilddeps) && command -v lintian || skip "'scripts/packages build deb' has not run"
    [[ $MPICC == /usr/bin/* ]] || skip "the package is for Debian's MPIs"
    unpack
    env -u MPICC CCACHE_BASEDIR="$SOURCES" make -s -C "$SOURCES" deb
    mv "$SOURCES/strata_$VERSION"-*.deb package.deb
    rm -rf "$SOURCES"

    lintian --fail-on error,warning package.deb
    depends=$(dpkg-deb --field package.deb Depends)
    assert_contains "$depends" libjansson
    assert_lacks "$depends" mpi
    assert_lacks "$depends" clang
    dpkg-deb --extract package.deb root
    for mpi in mpich openmpi; do
        use_mpi "$BUILD" "$mpi" || continue
        assert_diagnoses "$PWD/root/usr"
    done
}
