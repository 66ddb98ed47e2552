#!/usr/bin/env bats
# Call sites become the right function, file and line, or say why they cannot.
# shellcheck disable=SC2154 # bats sets output

load ../lib/common

PROGRAMS=tests/report/programs

setup() {
    common_setup
    mkdir src
    cp "$ROOT/$PROGRAMS"/* src
}

# Usage: build_lines COMPILER FLAG...
build_lines() {
    MPICH_CC=$1 OMPI_CC=$1 "$MPICC" "${@:2}" src/lines.c src/elsewhere.c -o app
}

# Runs ./app on one rank, recording in a new ./run. The lines that were kept are set aside.
record() {
    rm -rf run
    job "$STRATA" run --with profile --out run -- "$MPIRUN" -n 1 ./app
    assert_status 0
    mv run/.lines saved-lines
    read_rows
}

# Usage: read_rows [OPTION...]
read_rows() {
    json=$("$STRATA" report run --json "$@")
}

# Usage: rows_of CALL. Prints the count, function and file:line of each row.
rows_of() {
    jq -r --arg call "$1" '.profile[] | select(.call == $call) |
        "\(.count) \(.where.function) \(.where.file):\(.where.line)"' <<<"$json"
}

# Usage: at FILE MARK
at() {
    echo "src/$1:$(line_of "$PROGRAMS/$1" "$2")"
}

assert_lines_are_right() {
    assert_equal "$(rows_of MPI_Allreduce)" "3 main $(at lines.c 'in a loop')"
    assert_equal "$(rows_of MPI_Bcast)" "2 spread $(at lines.c 'inlined twice')"
    assert_equal "$(rows_of MPI_Reduce)" "1 collect $(at lines.h 'in a header')"
    assert_equal "$(rows_of MPI_Barrier)" "1 settle $(at lines.c 'a jump')"
    assert_equal "$(rows_of MPI_Comm_dup)" "1 elsewhere $(at elsewhere.c 'two jumps away')"
    assert_equal "$(jq -c .run.notes <<<"$json")" '[]'
}

# Usage: assert_no_lines REASON
assert_no_lines() {
    assert_equal "$(jq -c '[.profile[].where | .file, .line] | unique' <<<"$json")" '[null]'
    assert_equal "$(jq -r '[.profile[].where.object] | unique[]' <<<"$json")" "$(realpath .)/app"
    assert_contains "$(jq -r '.run.notes[]' <<<"$json")" "$1"
    assert_contains "$("$STRATA" report run)" "$1"
}

@test "gcc and clang give the true line of inlined calls and of jumps" {
    for compiler in gcc clang; do
        for level in -O0 -O2; do
            echo "$compiler $level"
            build_lines "$compiler" -g "$level"
            record
            assert_lines_are_right
        done
    done
}

# bats test_tags=once
@test "every form of debug information gives the same lines" {
    for flags in 'gcc -gdwarf-4 -gz -no-pie' 'clang -gdwarf-4 -fuse-ld=lld' 'gcc -g -flto' \
        'gcc -g -gsplit-dwarf -fno-plt' 'gcc -g -O3 -ffunction-sections -Wl,--gc-sections'; do
        echo "$flags"
        read -ra words <<<"$flags"
        build_lines "${words[0]}" -O2 "${words[@]:1}"
        record
        assert_lines_are_right
    done
}

# bats test_tags=once
@test "a jump that may be one of two is given to the caller, not guessed" {
    build_lines gcc -g -O2 -fno-crossjumping
    record
    assert_equal "$(rows_of MPI_Scan)" "1 main $(at lines.c 'calls either')"
}

# bats test_tags=once
@test "the lines of code that the linker discarded are never shown" {
    {
        echo 'volatile int sink; void unused(void) {'
        seq -f 'sink += %g;' 1000
        echo '}'
    } >>src/lines.c
    build_lines gcc -g -ffunction-sections -Wl,--gc-sections
    record
    assert_equal "$(rows_of MPI_Barrier)" "1 settle null:null"
    assert_contains "$(jq -r '.run.notes[]' <<<"$json")" "no sure line"
}

# bats test_tags=once
@test "files are named as the compiler was given them" {
    for compiler in gcc clang; do
        (cd src && MPICH_CC=$compiler OMPI_CC=$compiler "$MPICC" -g lines.c "$PWD/elsewhere.c" -o ../app)
        record
        assert_contains "$(rows_of MPI_Barrier)" " lines.c:"
        assert_contains "$(rows_of MPI_Reduce)" " lines.h:"
        assert_contains "$(rows_of MPI_Comm_dup)" " $PWD/src/elsewhere.c:"
    done
}

@test "C++ names are qualified, and MPI's own inline functions skipped" {
    local bindings=-DWITH_BINDINGS
    ! mpi_since openmpi 5 || bindings=
    for compiler in g++ clang++; do
        MPICH_CXX=$compiler OMPI_CXX=$compiler "$MPICXX" -g -O2 $bindings src/names.cpp -o app
        record
        assert_equal "$(rows_of MPI_Bcast)" "1 mesh::Grid<int>::exchange $(at names.cpp 'a member')"
        assert_equal "$(rows_of MPI_Allreduce)" "1 mesh::total<int> $(at names.cpp 'a template')"
        assert_equal "$(rows_of MPI_Scan)" "2 main::{lambda}::operator() $(at names.cpp 'a lambda')"
        [ -z "$bindings" ] || assert_equal "$(rows_of MPI_Barrier)" "1 main $(at names.cpp 'through the bindings')"
    done

    strip --strip-debug app
    read_rows
    assert_equal "$(rows_of MPI_Bcast)" "1 mesh::Grid<int>::exchange null:null"
    assert_equal "$(rows_of MPI_Allreduce)" "1 mesh::total<int> null:null"
}

@test "Fortran procedures have the names they were written with" {
    for level in -O2 -O0; do
        "$MPIFC" -g "$level" -Wl,--build-id src/names.f90 -o app
        record
        assert_equal "$(rows_of MPI_Bcast)" "1 exchange $(at names.f90 'in a module')"
        assert_equal "$(rows_of MPI_Barrier)" "1 settle $(at names.f90 '! contained')"
        assert_equal "$(rows_of MPI_Allreduce)" "1 ocean $(at names.f90 'in the program')"
    done

    strip --strip-debug app
    read_rows
    assert_equal "$(rows_of MPI_Bcast)" "1 exchange null:null"
}

# bats test_tags=once
@test "a stripped, rebuilt or missing binary gives no line, and the reason" {
    build_lines gcc -g
    record
    mkdir kept
    cp app kept

    strip --strip-debug app
    read_rows
    assert_no_lines "build it with -g"
    assert_equal "$(rows_of MPI_Barrier)" "1 settle null:null"
    offset=$(jq '.profile[] | select(.call == "MPI_Barrier") | .where.offset' <<<"$json")
    assert_contains "$(addr2line -e kept/app "$(printf %x "$offset")")" "$(at lines.c 'a jump')"

    strip app
    read_rows
    assert_equal "$(rows_of MPI_Barrier)" "1 null null:null"

    sed -i 1G src/lines.c
    build_lines gcc -g
    read_rows
    assert_no_lines "rebuilt"
    assert_equal "$(rows_of MPI_Barrier)" "1 null null:null"

    rm app
    read_rows
    assert_no_lines "No such file"
    read_rows --symbols kept
    assert_lines_are_right
}

# bats test_tags=once
@test "the lines that strata run has kept outlive a rebuild, also in a merge, unless they are damaged" {
    build_lines gcc -g
    record
    cp saved-lines run/.lines
    MPICH_CC=gcc OMPI_CC=gcc "$MPICC" -g -O1 src/elsewhere.c src/lines.c -o app
    read_rows
    assert_lines_are_right
    truncate -s -1 run/.lines
    read_rows
    assert_no_lines "rebuilt"
    cp saved-lines run/.lines
    job "$STRATA" merge run
    rm run/.lines
    read_rows
    assert_lines_are_right
}

# bats test_tags=once
@test "without a build ID, a binary is known by its size and time" {
    build_lines gcc -g -Wl,--build-id=none
    record
    assert_lines_are_right
    touch -d '1 hour ago' app
    read_rows
    assert_no_lines "changed since the run"
}

# bats test_tags=once
@test "a separate debug file is used only if it is of the same build" {
    for id in none sha1; do
        build_lines gcc -g -O2 -Wl,--build-id=$id
        objcopy --only-keep-debug app app.dbg
        objcopy --strip-all --add-gnu-debuglink=app.dbg app
        record
        assert_lines_are_right

        mv app.dbg true.dbg
        "$MPICC" -g -Wl,--build-id=$id src/lines.c src/elsewhere.c -o app.dbg
        read_rows
        assert_no_lines "app.dbg is of another build"
    done

    id=$(readelf -n app | awk '/Build ID/ { print $3 }')
    mkdir -p "store/.build-id/${id:0:2}"
    mv true.dbg "store/.build-id/${id:0:2}/${id:2}.debug"
    rm app
    read_rows --symbols store
    assert_lines_are_right
}

@test "a finding at a call that GCC has merged with another names both lines" {
    local stuck
    stuck=$(line_of "$PROGRAMS/similar.c" '/* first')
    [ "$(uname -m)" = x86_64 ] || skip "the merge is seen in x86-64 code only"
    export MPICH_CC=gcc OMPI_CC=gcc
    napping
    "$MPICC" -g -O2 src/similar.c -o app
    job "$STRATA" run --out merged --set hang.action=abort -- "$MPIRUN" -n 2 ./app stuck
    assert_equal "$(report merged '[.findings[0].where.line, (.run.notes[0] | match("of line ([0-9]+)").captures[0].string | tonumber)] | sort')" \
        "[$stuck,$(line_of "$PROGRAMS/similar.c" '/* second')]"
    job "$STRATA" run --out healthy -- "$MPIRUN" -n 2 ./app
    assert_equal "$(report healthy .run.notes)" '[]'

    "$MPICC" -g -O2 -fno-crossjumping src/similar.c -o app
    job "$STRATA" run --out apart --set hang.action=abort -- "$MPIRUN" -n 2 ./app stuck
    assert_equal "$(report apart '[.findings[0].where.line, .run.notes]')" "[$stuck,[]]"
}
