#!/usr/bin/env bats
# The settings of `strata run` reach every node and every program of a job.
# shellcheck disable=SC2016 # inner shells expand these

load ../lib/common
load lib

# Usage: spread COMMAND... Runs a launcher with two programs on two hosts, and checks the result.
spread() {
    rm -rf run
    tool t.so
    job "$STRATA" run --with t.so,profile --set ./t.so.k='a b; "c" $d' --out run -- "$@" "${HOSTS[@]}" \
        -n 1 "$APP" show STRATA_SET : -n 1 "$APP" show STRATA_SET
    assert_reported 2
    assert_lines "$output" 't.so.k=a b; "c" $d' 2
    assert_lines "$output" "tool saw 3 barriers" 1
}

@test "settings reach hosts that inherit nothing, also when a script starts the launcher" {
    fake_hosts
    spread sh -c '"$@"' sh "$MPIRUN"
}

@test "Open MPI's -x and mca_base_env_list keep working" {
    only_on openmpi "these are Open MPI's flags"
    fake_hosts
    spread sh -c '"$@"' sh "$MPIRUN" -x HOME -x LD_PRELOAD=libm.so.6
    spread sh -c '"$@"' sh "$MPIRUN" --mca mca_base_env_list HOME
}

@test "Open MPI still finds a program in the working directory, and runs the user's fork agent" {
    only_on openmpi "the agent is for Open MPI"
    cp "$APP" here
    job "$STRATA" run --out run -- "$MPIRUN" -n 2 here
    assert_reported 2
    [[ $("$MPIRUN" --version) == *" 4."* ]] || return 0
    OMPI_MCA_orte_fork_agent="env MARK=1" job "$STRATA" run -- "$MPIRUN" -n 1 ./here show MARK
    assert_equal "$output" MARK=1
}

@test "Hydra's flags that hold variables back do not hold the settings back" {
    only_on mpich "these are Hydra's flags"
    fake_hosts
    spread timeout 100 "$MPIRUN" -genvnone
    spread "$MPIRUN" -genvlist HOME
    spread "$MPIRUN" -genv LD_PRELOAD libm.so.6
    job "$STRATA" run --out local -- "$MPIRUN" "${HOSTS[@]}" -n 1 -envnone "$APP" : -n 1 -envlist HOME "$APP"
    assert_reported 2 local
}

@test "an installation moved to a path with spaces works in both forms, on other hosts too" {
    move_installation "$HOME/my tools/strata 1"
    job "$MPIRUN" -n 2 "$STRATA" run --out inner -- "$APP"
    assert_reported 2 inner
    fake_hosts
    spread "$MPIRUN"
    if [ "$MPI" = openmpi ]; then
        spread "$MPIRUN" -x HOME
        spread "$MPIRUN" --mca mca_base_env_list HOME
    fi
}
