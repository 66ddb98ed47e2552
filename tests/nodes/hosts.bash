# Three hosts on loopback, in namespaces of their own. All have one host name, their clocks are years
# apart, and each has a disk of its own at ./local. They are reached by an agent that drops the
# environment and the working directory, as ssh does.
# shellcheck disable=SC2034,SC2154 # the tests use what is set here; common.bash sets the rest

load ../lib/common

SKEWS=(0 -200000000 90000)

# Usage: start_host NUMBER. A process holds the namespaces until the test ends.
start_host() {
    local folder=$TMPDIR/127.0.0.$(($1 + 2))
    mkdir -p "$folder/disk"
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --uts --mount --time --monotonic $(($1 * 1000000)) --boottime $(($1 * 1000000)) \
        --kill-child sh -c 'hostname twin && mount --bind "$0/disk" local && echo $$ >"$0/pid" &&
        exec sleep 600' "$folder" 3>&- &
    holders+=($!)
    echo "${SKEWS[$1]}" >"$folder/skew"
    until [ -s "$folder/pid" ]; do
        kill -0 $! || return
        sleep 0.02
    done
}

write_agent() {
    cat >"$TMPDIR/agent" <<AGENT
#!/bin/bash
while [[ \$1 == -* ]]; do shift; done
own="$TMPDIR/\$1"
exec nsenter --target "\$(<"\$own/pid")" --uts --mount --time --wd=/ \\
    env -i PATH="$PATH" HOME="$HOME" TMPDIR="\$own" UCX_TLS=self,sm SKEW_SECONDS="\$(<"\$own/skew")" \\
    OMPI_MCA_btl_vader_backing_directory="\$own" sh -c "\${*:2}"
AGENT
    chmod +x "$TMPDIR/agent"
}

# Sets LAUNCH to a launcher that puts ranks on the hosts in turn, and APP to a command for them.
setup() {
    common_setup
    holders=()
    mkdir local
    unshare --uts --mount --time --fork mount --bind local local 2>/dev/null ||
        skip "UTS, mount and time namespaces cannot be made here"
    [[ $MPI == mpich || $("$MPIRUN" --version) == *" 4."* ]] ||
        skip "Open MPI 5's daemons do not use loopback"
    for host in 0 1 2; do start_host $host; done
    write_agent
    if [ "$MPI" = mpich ]; then
        LAUNCH=("$MPIRUN" -launcher rsh -launcher-exec "$TMPDIR/agent" -iface lo -hosts "127.0.0.2,127.0.0.3,127.0.0.4")
    else
        printf '127.0.0.%s slots=2\n' 2 3 4 >"$TMPDIR/hosts"
        export OMPI_MCA_plm_rsh_agent=$TMPDIR/agent OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_rtc=^hwloc
        LAUNCH=("$MPIRUN" --hostfile "$TMPDIR/hosts" --map-by node)
    fi
    # shellcheck disable=SC2016 # the rank's shell expands them
    APP=(sh -c 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"' "$(napping && echo "$LD_PRELOAD") $(library tests/nodes/skew.c)"
        "$(program tests/nodes/parts.c)")
}

teardown() {
    touch go
    [ -z "${running:-}" ] || { kill "$running" 2>/dev/null && wait "$running"; } || true
    [ ${#holders[@]} -eq 0 ] || kill -KILL "${holders[@]}"
    wait "${holders[@]}" 2>/dev/null || true
}

# Usage: on HOST COMMAND... With this shell's environment and working directory, as in a batch script.
on() {
    nsenter --target "$(<"$TMPDIR/127.0.0.$(($1 + 2))/pid")" --uts --mount --time env -C "$PWD" "${@:2}"
}

# Usage: disk HOST. Where its ./local can be seen from here.
disk() {
    echo "$TMPDIR/127.0.0.$(($1 + 2))/disk"
}

# Usage: start COMMAND... In the background, printing to ./err.
start() {
    timeout -k 5 120 "$@" </dev/null >out 2>err 3>&- &
    running=$!
}

# Sets status to that command's.
finish() {
    status=0
    wait "$running" || status=$?
    running=
    stderr=$(<err)
}

# Usage: reports DIRECTORY FILTER VALUE
reports() {
    [ "$(report "$1" "$2" 2>/dev/null)" = "$3" ]
}

# Usage: assert_whole DIRECTORY RANKS. One finished job on the three hosts, with nothing amiss.
assert_whole() {
    assert_equal "$(report "$1" '[.run | .outcome, .ranks, .nodes, .missing_ranks, .jobs] + [.findings[].message,
        ([.profile[] | select(.call == "MPI_Barrier") | .count] | add)]')" "[\"finished\",$2,3,\"\",null,$((2 * $2))]"
}
