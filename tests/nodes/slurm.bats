#!/usr/bin/env bats
# Jobs under a real Slurm, of one node on loopback, which lives in this file's temporary folder.
# bats file_tags=slow
# shellcheck disable=SC2016,SC2154 # batch scripts expand these; bats sets stderr

load ../lib/common

write_configuration() {
    local port=$((20000 + RANDOM % 5000 * 2))
    cat >"$SLURM_CONF" <<CONF
ClusterName=strata
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
ReturnToService=2
KillWait=20
NodeName=$host NodeAddr=$address CPUs=16
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
}

daemon() {
    timeout 900 "$@" >>daemons.log 2>&1 </dev/null 3>&- &
    echo $! >>daemons
}

# Bats 1.8 takes a skip here for a failure, so each test skips by itself.
setup_file() {
    PATH=$PATH:/usr/sbin
    export NO_SLURM=
    type slurmctld slurmd srun munged &>/dev/null || NO_SLURM="Slurm and munge are not installed"
    # The daemons listen at the address of the host's name.
    host=$(hostname -s) address=$(hostname -i | cut -d ' ' -f 1)
    [[ $address == 127.* ]] || NO_SLURM="this host's name is not on loopback"
    [ -z "$NO_SLURM" ] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    export SLURM_CONF=$PWD/slurm.conf
    write_configuration
    mkdir state spool
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    daemon munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
        --pid-file="$PWD/munged.pid" --seed-file="$PWD/munged.seed"
    timeout 30 sh -c 'until [ -S munge.socket ]; do sleep 0.1; done'
    daemon slurmctld -D
    daemon slurmd -D
    timeout 90 sh -c 'until [ "$(sinfo -h -t idle -o %D)" = 1 ]; do sleep 0.5; done' ||
        fail "Slurm did not start:" "$(cat daemons.log)"
}

teardown_file() {
    [ -e "$BATS_FILE_TMPDIR/daemons" ] || return 0
    timeout 30 scancel --partition=all || true
    timeout 40 sh -c 'while [ -n "$(squeue -h)" ]; do sleep 0.5; done' || true
    xargs kill <"$BATS_FILE_TMPDIR/daemons"
}

setup() {
    [ -z "$NO_SLURM" ] || skip "$NO_SLURM"
    common_setup
    napping
    APP=$(program tests/nodes/parts.c)
    export SLURM_MPI_TYPE=pmi2
    [ "$MPI" = mpich ] || SLURM_MPI_TYPE=pmix
}

# Usage: assert_finished DIRECTORY RANKS
assert_finished() {
    assert_equal "$(report "$1" '[.run | .outcome, .ranks, .missing_ranks, .jobs] + [.findings[].message,
        ([.profile[] | select(.call == "MPI_Barrier") | .count] | add)]')" "[\"finished\",$2,\"\",null,$((2 * $2))]"
}

# Usage: batch SBATCH-OPTION... Runs the script on stdin, and prints to ./log.
batch() {
    { echo '#!/bin/bash' && cat; } >script
    timeout 300 sbatch --wait -n 3 -o log "$@" script 3>&-
}

@test "all three forms work under srun" {
    job "$STRATA" run --out outer -- srun -n 3 "$APP"
    assert_status 0
    assert_lines "$stderr" "3 ranks" 1
    assert_finished outer 3

    job srun -n 3 "$STRATA" run -- "$APP"
    assert_status 0
    assert_lines "$stderr" "3 ranks" 1
    assert_finished strata-parts-* 3
    mv strata-parts-* inner

    configure 'module profile'
    job srun -n 3 env LD_PRELOAD="$LIBSTRATA:$LD_PRELOAD" "$APP"
    assert_status 0
    assert_finished strata-parts-* 3

    job srun -n 2 "$STRATA" merge outer
    assert_status 0
    assert_contains "$stderr" "on 2 processes"
    rm outer/node-*
    assert_finished outer 3
}

# What the MPIs need to stay on this machine.
kept() {
    env | grep -E '^(OMPI_MCA_(pml|btl|btl_tcp_if_include|osc|mpi_yield_when_idle)|UCX_TLS|HOME|PATH)='
}

@test "the settings pass --export=NONE, of srun and of sbatch" {
    mapfile -t variables < <(kept)
    HELD=1 job "$STRATA" run --with profile --out flag -- srun --export=NONE -n 2 \
        /usr/bin/env "${variables[@]}" sh -c '[ -z "$HELD" ] && exec "$0"' "$APP"
    assert_status 0
    assert_finished flag 2

    job "$STRATA" run -- srun --export=LD_PRELOAD=libm.so.6 /usr/bin/printenv LD_PRELOAD
    [[ $output == "$LIBSTRATA":*libm.so.6 ]]

    batch --export=NIL <<<"$STRATA run --out batch -- $(command -v srun) --mpi=$SLURM_MPI_TYPE /usr/bin/env $(kept | xargs) $APP" ||
        fail "$(cat log)"
    assert_finished batch 3
}

@test "the steps of a script are jobs of their own, also side by side and under mpirun" {
    echo "srun -n 3 $APP; srun --exact -n 2 $APP & srun --exact -n 1 $APP; wait; $MPIRUN -n 3 $APP" >steps
    batch <<<"$STRATA run --out run -- bash -e steps" || fail "$(cat log)"
    assert_equal "$(report run '[.run.outcome, .findings, ([.run.jobs[].ranks] | .[0], .[3], sort)]')" \
        '["finished",[],3,3,[1,2,3,3]]'
    assert_contains "$(cat log)" "finished"
}

@test "a job that strata run only submits is recorded where it says" {
    printf '#!/bin/bash\nuntil [ -e go ]; do sleep 0.1; done; srun %s; touch done\n' "$APP" >script
    job "$STRATA" run --out run -- sbatch -n 2 -o log script
    assert_status 0
    assert_contains "$stderr" "strata report $PWD/run"
    touch go
    timeout 120 sh -c 'until [ -e done ]; do sleep 0.2; done'
    assert_finished run 2
}

@test "a hang is ended, and a rank that is killed is named" {
    job "$STRATA" run --out hung --set hang.after=1s --set hang.action=abort -- srun -n 3 "$APP" last-loops
    assert_status 70
    assert_contains "$stderr" "error: hang: rank 2"
    job "$STRATA" run --out stopped --set hang.after=1s --set hang.action=abort -- srun -n 3 "$APP" last-stops
    assert_status 70
    assert_contains "$stderr" "error: hang: rank 2 has fallen silent"
    job "$STRATA" run --out killed -- srun --kill-on-bad-exit -n 3 "$APP" last-killed
    assert_failure
    assert_equal "$(report killed '[.run.outcome, (.findings[0] | .kind, .ranks)]')" '["killed","crash","2"]'
}

@test "the time limit's SIGTERM leaves a report with the rank and the line" {
    run batch --time=1 <<<"$STRATA run --out run --set hang.after=1h -- srun $APP last-loops"
    assert_failure
    assert_contains "$(cat log)" "DUE TO TIME LIMIT"
    assert_equal "$(report run '[.run.outcome, (.findings[0] | .kind, .severity, .ranks, .where.line), .findings[1].signal]')" \
        "[\"killed\",\"hang\",\"warning\",\"2\",$(line_of tests/nodes/parts.c 'long loop'),\"SIGTERM\"]"
    assert_contains "$(cat log)" "warning: hang:"
}
