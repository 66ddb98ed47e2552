#!/usr/bin/env bats
# MPI_Pcontrol in each of PnMPI's modes.

load core

ALL="level 7 text 0 0.5 1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 9 9.5"

listener() {
    library tests/core/tools/listener.c "-DNAME=\"$1\"" "${@:2}"
}

# Usage: control MODE [ARGUMENT]. Sets `heard`. Tool a is entry 0, b is off, and c is on and fails.
control() {
    configure "globalpcontrol $1" "module $(listener a)" "module $(listener b)" \
        "module $(listener c -DANSWER=4)" "pcontrol on" "module profile" "stack other" \
        "module $(listener d)" "pcontrol on"
    rm -rf run
    preloaded 1 "$(program tests/core/programs/pcontrol.c)" "${@:2}"
    assert_status 0
    heard=$(grep -v 'MPI is' <<<"$output" | sed "s/$ALL/all/" | xargs)
}

@test "each mode reaches its tools once, with all arguments, and modules count the phase in any" {
    for case in "int=a: all c: all result 4" "typed 7 pointer=a: all c: all result 4" \
        "pmpi=a: all c: all d: all result 4" "mixed=a: all c: all d: all result 4" \
        "on=a: all b: all c: all d: all result 4" "off=result 0" "pnmpi=result -1"; do
        control "${case%=*}"
        assert_equal "$heard" "${case#*=}"
        assert_equal "$(report run '.profile[] | select(.call == "MPI_Finalize") | .phases[0].phase')" 1
    done
}

@test "the addressed form reaches the entries that it names, with its payload" {
    addressed="b: all result 0 a: level 8 -5 block result 0 a: level 1 result 0 \
c: level 9 all a: level 9 all result -1: 4 -1 0"
    control pnmpi addressed
    assert_equal "$heard" "$addressed result -1"
    control mixed addressed
    assert_equal "$heard" "$addressed a: level 2 c: level 2 d: level 2 result 4"
}
