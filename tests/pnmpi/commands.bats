# The commands pnmpi and pnmpi-patch.
# shellcheck disable=SC2154 # bats sets stderr
# bats file_tags=once

load lib

# Usage: refused STATUS MESSAGE COMMAND...
refused() {
    job "${@:3}"
    assert_status "$1"
    assert_contains "$stderr" "$2"
}

@test "pnmpi turns its flags into variables, and leaves the program's own flags alone" {
    job env PNMPI_LIB_PATH=last LD_LIBRARY_PATH=/first LD_PRELOAD=libm.so.6 "$PNMPI" -c a.conf \
        -m two --modules one -s -d init --debug call -n 42 -f \
        printenv PNMPI_{CONF,LIB_PATH,BE_SILENT,DBGLEVEL,DBGNODE} LD_{LIBRARY_PATH,PRELOAD}
    assert_output a.conf one:two:last 1 5 42 "/first:$BUILD/lib" libm.so.6:libpnmpif.so
    job env -u LD_LIBRARY_PATH LD_BIND_NOW=1 "$PNMPI" -i c printenv LD_{LIBRARY_PATH,PRELOAD}
    assert_output "$BUILD/lib" libpnmpi.so
    job "$PNMPI" sh -c 'exit 7'
    assert_status 7
    job "$PNMPI" --version
    assert_output 'P^nMPI 1.8.1'
    job "$PNMPI" --help
    assert_contains "$output" --debug-node=RANK
}

@test "pnmpi explains bad usage, a missing program and a missing library" {
    refused 64 'Usage: pnmpi' "$PNMPI" -q
    refused 64 'unrecognized option' "$PNMPI" --loud true
    refused 64 'Unknown debug level all.' "$PNMPI" -d all true
    refused 64 "not '-1'" "$PNMPI" -n -1 true
    refused 64 'Unknown interface java.' "$PNMPI" -i java true
    refused 1 'Could not execute ./missing: No such file' "$PNMPI" ./missing
    install -D "$PNMPI" alone/bin/pnmpi
    refused 1 'alone/lib/libpnmpi.so: No such file' alone/bin/pnmpi true
}

@test "pnmpi-patch renames calls and nothing else, in place and twice" {
    tool plain plain.c
    cp plain.so original.so
    chmod 600 plain.so
    ln -s plain.so link.so
    job "$PATCH" -v link.so link.so
    assert_output 'PMPI_Barrier -> XMPI_Barrier ('{dynamic,generic}')' 'Patched 1 '{dynamic,generic}' symbols.'
    assert_equal "$(stat -c '%a %F' plain.so link.so | xargs)" '755 regular file 777 symbolic link'
    assert_equal "$(nm -D plain.so | grep -o '. .\?MPI_.*' | xargs)" 'T MPI_Barrier T MPI_Wtick U XMPI_Barrier'
    assert_contains "$(strings plain.so)" PMPI_Wtick

    job "$PATCH" plain.so twice.so
    assert_output 'Patched 0 '{dynamic,generic}' symbols.'
    cmp plain.so twice.so
    "$PATCH" -c original.so copy.so
    cmp original.so copy.so
}

@test "pnmpi-patch keeps apart names that share their bytes, for each kind of hash table" {
    local style modules=()
    for style in gnu sysv both; do
        tool $style plain.c -DTAILS -Wl,--hash-style=$style
        "$PATCH" $style.so $style.so
        assert_equal "$(nm -D $style.so | grep -o '[^ ]*MPI_Barrier' | sort | xargs)" \
            'MPI_Barrier XMPI_Barrier via_PMPI_Barrier'
        assert_equal "$(readelf -a $style.so 2>&1 >/dev/null)" ''
        strip -o $style-stripped.so $style.so
        modules+=("module $style" "module $style-stripped")
    done
    configure "${modules[@]}"
    play init barrier finalize
    assert_output init: 'barrier: plain plain plain plain plain plain' finalize:
}

@test "pnmpi-patch gives the wrappers a prefix, by which the loader then finds them" {
    tool plain plain.c
    "$PATCH" plain.so prefixed.so ABC
    assert_equal "$(nm -D prefixed.so | grep -o '[A-Z]*_Barrier' | xargs)" 'ABC_Barrier XMPI_Barrier'
    echo 'int ABC_Barrier(long); int main(void) { return ABC_Barrier(0); }' >main.c
    echo 'int XMPI_Barrier(void) { return 0; }' >>main.c
    "$MPICC" main.c -Wl,--no-as-needed ./prefixed.so -o main
    job ./main
    assert_output ' plain'
}

@test "pnmpi-patch drops a renamed call's version, and patches objects and archives" {
    echo 'int PMPI_Send(void) { return 1; }' >library.c
    echo 'int PMPI_Send(void); int by_PMPI_Send(void) { return PMPI_Send(); }' >first.c
    echo 'int by_PMPI_Send(void); int second(void) { return by_PMPI_Send(); }' >second.c
    echo 'int second(void); int XMPI_Send(void) { return 0; } int main(void) { return second(); }' >main.c
    echo 'V1 { global: *; };' >versions
    cc -shared -fPIC library.c -Wl,--version-script,versions -o libversioned.so
    cc -fPIC -c first.c second.c
    cc -shared first.o second.o ./libversioned.so -o tool.so
    ar rcs tool.a first.o second.o
    for tool in tool.so tool.a; do
        "$PATCH" $tool $tool
        cc main.c ./$tool -o main
        ./main
    done
    assert_lacks "$(nm -D tool.so)" XMPI_Send@
}

@test "pnmpi-patch refuses bad input, and writes nothing" {
    tool plain plain.c
    echo 'PMPI_Send is mentioned in this text' >text
    head -c 3000 plain.so >short.so
    refused 1 'missing.so: No such file' "$PATCH" missing.so out
    refused 1 'text: is not an ELF file' "$PATCH" text out
    refused 1 'text: is not an ELF file' "$PATCH" -c text out
    refused 1 'short.so: is damaged or cut short' "$PATCH" short.so out
    refused 1 '.: is not a regular file' "$PATCH" . out
    refused 1 'exactly three characters' "$PATCH" plain.so out ABCD
    refused 1 'Usage: pnmpi-patch' "$PATCH" plain.so
    refused 1 'Usage: pnmpi-patch' "$PATCH" -x plain.so out
    refused 1 'nowhere/out: No such file' "$PATCH" plain.so nowhere/out
    assert_equal "$(echo ./*)" './plain.so ./short.so ./text'
}

@test "pnmpi-patch patches or refuses a file with any one header field damaged" {
    local sections offset result
    tool whole plain.c -DTAILS
    sections=$(readelf -h whole.so | awk '/Start of section headers/ { print $5 }')
    for offset in $(seq 24 4 63) $(seq $((sections + 128)) 4 $((sections + 383))); do
        cp whole.so damaged.so
        printf '\361\377\377\377' | dd of=damaged.so bs=1 seek="$offset" conv=notrunc status=none
        result=0
        "$PATCH" damaged.so out.so ABC >/dev/null 2>&1 || result=$?
        [ $result -le 1 ] || fail "status $result for damage at byte $offset"
    done
}
