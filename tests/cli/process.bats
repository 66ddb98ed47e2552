#!/usr/bin/env bats
# How `strata run` treats any command: its environment, its signals and its exit status.
# bats file_tags=once
# shellcheck disable=SC2016 # inner shells expand these
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load lib

@test "a command that never uses MPI keeps its streams and status, and leaves one line and no directory" {
    run --separate-stderr "$STRATA" run -- sh -c 'cat; echo "$1"; exit 42' sh --out <<<"input"
    assert_status 42
    assert_equal "$output" $'input\n--out'
    assert_equal "$stderr" "strata: no report: the command failed before any process was seen to use MPI"
    job "$STRATA" run true
    assert_equal "$stderr" "strata: no report: no process was seen to use MPI"
    assert_equal "$(ls -A)" ""
}

@test "a launcher that fails is told of node-local disks only if it may have used other nodes" {
    unset SLURM_JOB_ID PBS_JOBID LSB_JOBID
    ln -s "$(type -P false)" mpirun
    job "$STRATA" run -- ./mpirun -n 4 ./app
    assert_equal "$stderr" "strata: no report: the command failed before any process was seen to use MPI"
    job "$STRATA" run -- ./mpirun -n 4 --hostfile hosts ./app
    assert_contains "$stderr" "strata merge"
    SLURM_JOB_ID=1 job "$STRATA" run -- ./mpirun -n 4 ./app
    assert_contains "$stderr" "strata merge"
}

@test "a command that dies of a signal ends strata by that signal" {
    # Unlike a shell, xargs tells a signal from an exit status.
    job xargs -a /dev/null "$STRATA" run -- sh -c 'kill -SEGV $$'
    assert_contains "$stderr" "terminated by signal 11"
}

@test "a command that cannot run gives 127 or 126 and a message" {
    cp /bin/true here && touch data
    run -127 "$STRATA" run -- here
    assert_equal "$output" "strata: error: cannot run 'here': No such file or directory
strata: hint: did you mean './here'?"
    run -126 "$STRATA" run -- ./data
    assert_equal "$output" "strata: error: cannot run './data': Permission denied"
    assert_equal "$(ls -A)" $'data\nhere'
}

@test "a signal reaches the job once, whether sent to strata or to its group" {
    counter=$(program tests/cli/programs/signals.c)
    for target in '' -; do
        start "$STRATA" run -- "$counter"
        for signal in HUP INT USR1 USR2 TERM; do
            kill -s $signal -- "$target$STARTED"
        done
        finish
        assert_status 5
        assert_equal "$(sort <<<"$output" | xargs)" "HUP INT TERM USR1 USR2"
    done

    start timeout 60 "$STRATA" run -- "$counter"
    kill "$STARTED" # timeout passes it to its child, and then to its group
    finish
    assert_equal "$output" TERM
}

@test "if strata is killed, the job is told to end" {
    start "$STRATA" run -- "$(program tests/cli/programs/signals.c)"
    kill -KILL "$STARTED"
    timeout 20 sh -c 'until grep -q TERM out; do sleep 0.05; done'
}

@test "the job inherits the signal state and the descriptors that it would have alone" {
    probe='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
    assert_equal "$(env --ignore-signal=HUP,CHLD "$STRATA" run -- bash -c "$probe")" \
        "$(env --ignore-signal=HUP,CHLD bash -c "$probe")"
}

@test "settings are absolute, the library comes first, and stale values do not leak in" {
    tool 'a,b/t.so' && cd a,b
    export STRATA_WITH=stale STRATA_SET=stale STRATA_OUT=stale PNMPI_CONF=stale PNMPI_LIB_PATH=lib
    shown() { "$STRATA" run "$@" env | grep -E '^(STRATA_(WITH|SET|OUT)|PNMPI_|LD_PRELOAD)' | sort; }

    assert_equal "$(LD_PRELOAD="libm.so.6 $LIBSTRATA" shown --with t.so,profile --set $'t.k=1,\n2' --out o)" \
        "LD_PRELOAD=$LIBSTRATA:libm.so.6
PNMPI_LIB_PATH=$PWD/lib
STRATA_OUT=$PWD/o
STRATA_SET=t.k=1%2C%0A2
STRATA_WITH=${PWD//,/%2C}/t.so,profile"

    touch c.conf
    assert_equal "$(PNMPI_LIB_PATH='' shown --config c.conf --out none)" "LD_PRELOAD=$LIBSTRATA
PNMPI_CONF=$PWD/c.conf
STRATA_OUT=$PWD/none"
    assert_contains "$(PNMPI_CONF='' shown)" "STRATA_WITH=default"
}

@test "a bad configuration launches nothing" {
    configure 'module profile' 'argument phase 3'
    job "$STRATA" run --out run -- touch launched
    assert_status 1
    assert_equal "$stderr" "strata: error: $PWD/.pnmpi.conf:2: profile: unknown option 'phase'
strata: hint: did you mean 'phases'?"
    job "$STRATA" run --config <(echo module profile) -- touch launched
    assert_status 1
    assert_contains "$stderr" "cannot read a configuration from a pipe"
    assert_equal "$(ls)" ""
}

@test "srun is made to export the settings even if told to export nothing" {
    mkdir bin
    printf '#!/bin/sh\necho "$SLURM_EXPORT_ENV" "$@"\n' >bin/srun
    chmod +x bin/srun
    srun() { PATH=$PWD/bin:$PATH "$STRATA" run -- srun "$@" | sed 's/,STRATA_TEST[A-Z_]*//g'; }
    names=LD_PRELOAD,ASAN_OPTIONS,STRATA_OUT,STRATA_RUN,STRATA_WITH
    assert_equal "$(srun --export=NONE true --export=NONE)" " --export=$names true --export=NONE"
    assert_equal "$(srun -n 2 --export A=1 true)" " -n 2 --export A=1,$names true"
    assert_equal "$(srun --export=ALL,A=1 true)" " --export=ALL,A=1 true"
    assert_equal "$(SLURM_EXPORT_ENV=NONE srun true)" "$names true"
}

@test "a Slurm batch script is not taken for a rank" {
    SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=4 job "$STRATA" run -- printenv PMIX_MCA_pmdl_ompi_include_envars
    assert_contains "$output" LD_PRELOAD
    assert_lines "$stderr" "no report" 1
}
