#!/usr/bin/env bats
# An installation that was moved, to a path with spaces, accents and a quote.
# shellcheck disable=SC2154 # bats sets stderr

load lib

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/$AWKWARD
    make_built install PREFIX="$BATS_FILE_TMPDIR/first $AWKWARD"
    mv "$BATS_FILE_TMPDIR/first $AWKWARD" "$PREFIX"
}

@test "it diagnoses a hang, and merges the run" {
    assert_diagnoses "$PREFIX"
}

# bats test_tags=once
@test "no link, run path or text file leads back to the checkout" {
    assert_equal "$(find "$PREFIX" -xtype l -o -lname '/*')" ""
    assert_equal "$(grep -rIlF -e "$ROOT/" -e "$BUILD/" "$PREFIX")" ""
    dynamic=$(find "$PREFIX"/{bin,lib,libexec} -type f -perm -u+x -exec readelf -d {} + | grep -E 'PATH|NEEDED')
    assert_contains "$dynamic" ORIGIN
    assert_lacks "$dynamic" "$ROOT/"
    assert_lacks "$dynamic" "[${BUILD#"$ROOT"/}/"
}

# bats test_tags=once
@test "a module builds with pkg-config" {
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    assert_equal "$(pkg-config --modversion strata)" "$VERSION"
    cp "$PREFIX/share/doc/strata/examples/module/bigsend.c" .
    # pkg-config escapes for a shell, as in a Makefile, but cannot take a quote in the path.
    ln -s "$PREFIX" "à moi"
    eval "flags=($(PKG_CONFIG_PATH="$PWD/à moi/lib/pkgconfig" pkg-config --cflags strata))"
    "$MPICC" -shared -fPIC "${flags[@]}" bigsend.c -o bigsend.so
    assert_contains "$("$PREFIX/bin/strata" modules ./bigsend.so)" "bigsend.limit="
}

# bats test_tags=once
@test "a module builds with CMake, and runs" {
    cmake -S "$BATS_TEST_DIRNAME/project" -B tree -DCMAKE_PREFIX_PATH="$PREFIX" -DMPI_C_COMPILER="$MPICC" \
        -DSOURCE="$ROOT/examples/module/bigsend.c"
    job cmake --build tree
    assert_status 0
    assert_contains "$output" "bigsend.limit="
    job "$PREFIX/bin/strata" run --with tree/bigsend.so --set bigsend.limit=1 -- \
        "$MPIRUN" -n 2 "$(program tests/core/programs/callers.F90 -DMODULE -w)"
    assert_status 0
    assert_contains "$stderr" "is above the limit"
}

# bats test_tags=once
@test "the module file loads through a link, and unloads" {
    init=/usr/share/modules/init/bash
    [ -e "$init" ] || skip "Environment Modules is not installed"
    mkdir -p site/strata
    ln -s "$PREFIX/share/modulefiles/strata/$VERSION" site/strata
    before=$PATH
    # shellcheck disable=SC2016 # for the inner shell
    job env -u MANPATH bash -c 'source "$0" && module use "$PWD/site" && module load strata &&
        command -v strata && pkg-config --modversion strata && echo "$MANPATH" &&
        module unload strata && echo "$PATH"' "$init"
    assert_status 0
    assert_equal "${lines[0]} ${lines[1]}" "$PREFIX/bin/strata $VERSION"
    [[ ${lines[2]} == "$PREFIX/share/man:"* && ${lines[2]} == *: ]]
    assert_equal "${lines[3]}" "$before"
}

# bats test_tags=once
@test "install is readable by all under any umask, and uninstall leaves only what is not Strata's" {
    prefix=stage$HOME/my\ tools
    mkdir -p "$prefix"/{bin,lib/pnmpi-modules}
    touch "$prefix"/{bin/other,lib/pnmpi-modules/mine.so}
    # shellcheck disable=SC2088 # make expands it
    where=(DESTDIR="$PWD/stage" PREFIX='~/my tools')
    (umask 077 && make_built install "${where[@]}")
    [ -x "$prefix/bin/strata" ]
    assert_equal "$(find "$prefix" -newer "$prefix/lib/pnmpi-modules/mine.so" ! -perm -o+r)" ""

    make_built uninstall "${where[@]}"
    assert_equal "$(find "$prefix" ! -type d -printf '%P\n' | sort | xargs)" "bin/other lib/pnmpi-modules/mine.so"
    assert_equal "$(find "$prefix" -mindepth 1 -iname '*strata*')" ""
    job env -u MAKEFLAGS make -s -C "$ROOT" uninstall "${where[@]}"
    assert_failure
    assert_contains "$stderr" "Strata is not installed in"
}
