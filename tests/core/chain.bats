#!/usr/bin/env bats
# Unmodified PMPI tools as layers, the awkward ones too.
# shellcheck disable=SC2154 # bats sets stderr

load core

@test "one file listed three times is three instances, and none counts another's report" {
    tool=$(counter tool)
    stack "$tool" "$tool" "$tool"
    preloaded 2 "$(barriers)"
    assert_status 0
    assert_lines "$output" "tool: 3 barriers, 0 allreduces" 3
    assert_equal "$(find "$TMPDIR" -name 'strata-*')" ""
}

@test "tools work however they and the program were linked" {
    for flags in "-Wl,-z,now,-z,relro" "-Wl,-Bsymbolic" "-fuse-ld=lld" "-O2 -fno-plt" \
        "-Wl,--hash-style=sysv"; do
        read -ra words <<<"$flags"
        between "$(counter tool "${words[@]}")"
        preloaded 1 "$(barriers -no-pie -fno-pic)"
        assert_all_counted
    done
}

@test "a tool that keeps PMPI functions in a table or saves them in a constructor stays in the chain" {
    for way in TABLE SAVES; do
        between "$(counter tool "-D$way")"
        preloaded 1 "$(barriers)"
        assert_all_counted
    done
}

@test "a tool that finds the next function with dlsym gets the next layer" {
    for way in "-DLOOKS_UP=RTLD_NEXT -DPREFIX=\"MPI_\"" "-DLOOKS_UP=RTLD_NEXT -DPREFIX=\"PMPI_\"" \
        "-DLOOKS_UP=RTLD_DEFAULT -DPREFIX=\"PMPI_\"" "-DLOOKS_UP_LATE"; do
        read -ra words <<<"$way"
        between "$(counter tool -O2 "${words[@]}")"
        preloaded 1 "$(barriers)"
        assert_all_counted
    done
}

@test "C++ instances do not share their unique statics, nor do two copies of the file" {
    tool=$(library tests/core/tools/unique.cpp)
    between "$tool"
    preloaded 1 "$(barriers)"
    assert_all_counted

    cp "$tool" twin.so
    stack "$(counter top)" "$tool" ./twin.so "$(counter bottom)"
    preloaded 1 "$(barriers)"
    assert_all_counted
}

@test "a tool's own MPI call meets its own wrapper and those below, never those above" {
    for flags in -Wl,-Bno-symbolic -Wl,-Bsymbolic; do
        between "$(counter tool -DREENTERS "$flags")"
        preloaded 1 "$(barriers)"
        assert_equal "$(grep barriers <<<"$output")" "top: 3 barriers, 0 allreduces
tool: 3 barriers, 3 allreduces
tool: 3 barriers, 6 allreduces
bottom: 3 barriers, 6 allreduces"
    done
}

@test "a library that calls PMPI for a tool belongs to that instance alone" {
    delegate=$(library tests/core/tools/delegate.c -Wl,-soname,delegate.so)
    flags=(-DDELEGATES "$delegate" "-Wl,-rpath,${delegate%/*}")
    between "$(counter tool "${flags[@]}")"
    preloaded 1 "$(barriers)"
    assert_all_counted
    assert_lines "$output" "delegate: 3 calls" 2

    stack "$(counter top "${flags[@]}")" "$(counter tool)" "$(counter tool "${flags[@]}")" "$(counter bottom)"
    preloaded 1 "$(barriers)"
    assert_all_counted
    assert_lines "$output" "delegate: 3 calls" 2
}

@test "a tool that the program links keeps its globals apart from its copies and from other tools" {
    tool=$(counter tool -DSAVES)
    between "$tool"
    preloaded 1 "$(barriers -Wl,--no-as-needed "$tool")"
    assert_all_counted
}

@test "a tool that the program links or preloads is a layer even if no configuration names it" {
    stack "$(counter tool)" "$(counter tool)" "$(counter bottom)"
    preloaded 1 "$(barriers -Wl,--no-as-needed "$(counter top -DSAVES)")"
    assert_all_counted
    preloaded 1 env LD_PRELOAD="$LIBSTRATA $(counter top)" "$(barriers)"
    assert_all_counted
}

@test "a tool that is compiled into the program, or preloaded before Strata, calls into the chain" {
    stack "$(counter bottom)"
    preloaded 1 "$(barriers -DNAME='"top"' "$ROOT/tests/core/tools/counter.c")"
    assert_contains "$output" "top: 3 barriers, 0 allreduces"
    assert_contains "$output" "bottom: 3 barriers"

    preloaded 1 env LD_PRELOAD="$(counter top -DLOOKS_UP=RTLD_NEXT -DPREFIX='"PMPI_"') $LIBSTRATA" "$(barriers)"
    assert_contains "$output" "top: 3 barriers, 0 allreduces"
    assert_contains "$output" "bottom: 3 barriers"
}

@test "a program's own PMPI call is seen by no layer" {
    stack "$(counter top)"
    preloaded 1 "$(barriers)" direct
    assert_contains "$output" "top: 3 barriers"
}

@test "a tool that also wraps libc does both when it is preloaded as well" {
    tool=$(library tests/core/tools/libc_too.c)
    stack "$(counter top)" "$tool" "$(counter bottom)"
    preloaded 1 env LD_PRELOAD="$LIBSTRATA $tool" "$(barriers)" hostid
    assert_status 0
    assert_equal "$(grep barriers <<<"$output")" "top: 3 barriers, 0 allreduces
libc tool: 3 barriers, 1 host IDs
bottom: 3 barriers, 0 allreduces"
}

@test "sixteen tools with static TLS run under strata run, and a bare preload says what to set" {
    tool=$(counter tool -DTLS_BYTES=256)
    for _ in $(seq 16); do echo "module $tool"; done >.pnmpi.conf
    job "$STRATA" run -- "$MPIRUN" -n 1 "$(barriers)"
    assert_status 0
    assert_lines "$output" "tool: 3 barriers, 0 allreduces" 16

    preloaded 2 "$(barriers)"
    assert_failure
    assert_lines "$stderr" "glibc.rtld.optional_static_tls" 1
    assert_contains "$stderr" ".pnmpi.conf:"
    assert_lacks "$output" computing
}

@test "a layer with 'bypass off' sees the reports of those above it" {
    configure "module $(counter top)" "module $(counter tool)" "bypass off" "module $(counter bottom)"
    preloaded 2 "$(barriers)"
    assert_contains "$output" "tool: 3 barriers, 1 allreduces"
    assert_contains "$output" "bottom: 3 barriers, 0 allreduces"
}

@test "the program's calls from a callback within MPI_Finalize reach every layer" {
    tool=$(counter tool -DAFTERWARDS)
    stack "$tool" "$tool" profile
    preloaded 2 "$(barriers)" callback
    assert_status 0
    assert_lines "$output" "tool afterwards: 4 barriers, 0 allreduces" 2
    assert_equal "$(count_of MPI_Barrier) $(count_of MPI_Allreduce)" "8 0"
}

@test "a tool that finalizes twice harms neither the job nor the tools below it" {
    between "$(counter tool -DTWICE)"
    preloaded 2 "$(barriers)"
    assert_all_counted
}

@test "every stack sees MPI up after its init and before its finalize" {
    tool=$(library tests/core/tools/listener.c)
    configure "module $tool" "stack one" "module $tool" "stack empty" "stack two" "module $tool" "module $(counter unused)"
    preloaded 1 "$(barriers)"
    assert_status 0
    assert_lines "$output" "after init, MPI is up" 3
    assert_lines "$output" "before finalize, MPI is up" 3
    assert_contains "$output" "unused: 0 barriers"
}

@test "MPI_Pcontrol reaches each tool once, with all its arguments, even if the tools forward it" {
    tool=$(library tests/core/tools/listener.c)
    job "$STRATA" run --with "$tool,$tool,$tool" -- "$MPIRUN" -n 1 "$(barriers)" pcontrol
    assert_lines "$output" "level" 3
    assert_lines "$output" "level 7 text 0 0.5 1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 9 9.5" 3
}

@test "a tool for the other MPI is refused before the program computes, linked with it or not" {
    other=$([ "$MPI" = mpich ] && echo openmpi || echo mpich)
    (use_mpi "$BUILD" "$other") || skip "Strata was built for one MPI"
    linked=$(use_mpi "$BUILD" "$other" && counter linked)
    includes=$(use_mpi "$BUILD" "$other" && "$MPICC" -show | grep -o -- ' -I[^ ]*' | xargs)
    # shellcheck disable=SC2086 # several flags
    cc -shared -fPIC $includes "$ROOT/tests/core/tools/counter.c" -o bare.so
    cc -shared -x c /dev/null -x none -Wl,--no-as-needed "$linked" -o indirect.so
    for tool in "$linked" ./bare.so ./indirect.so; do
        stack "$(counter top)" "$tool"
        preloaded 2 "$(barriers)"
        assert_failure
        assert_lines "$stderr" ".pnmpi.conf:2: " 1
        assert_contains "$stderr" "MPICH"
        assert_contains "$stderr" "Open MPI"
        assert_lacks "$output" computing
    done
}

@test "the copies that a killed job leaves are removed by the next" {
    between "$(counter tool)"
    job env LD_PRELOAD="$LIBSTRATA" "$(program tests/core/programs/ending.c)" term
    [ -n "$(find "$TMPDIR" -name '*counter.so')" ]
    preloaded 1 "$(barriers)"
    assert_equal "$(find "$TMPDIR" -name 'strata-*')" ""
}
