# What the tests of the strata command share.
# shellcheck disable=SC2034,SC2154 # the tests use what is set here; bats sets stderr

load ../config/lib

setup() {
    common_setup
    APP=$(program tests/cli/programs/job.c)
}

# Usage: assert_reported RANKS [DIRECTORY]. One report was printed, and all ranks are in the record.
assert_reported() {
    assert_status 0
    assert_lines "$stderr" "$1 ranks" 1
    assert_equal "$(report "${2:-run}" '[.run.ranks, .run.outcome, .run.missing_ranks,
        ([.profile[] | select(.call == "MPI_Barrier") | .count] | add)]')" \
        "[$1,\"finished\",\"\",$((3 * $1))]"
}

# Usage: start COMMAND... Runs it in the background, in a process group of its own and with no
# signal ignored, until it has made "ready". Sets STARTED.
start() {
    rm -rf ready
    set -m
    "$@" >out 2>err </dev/null 3>&- &
    STARTED=$!
    set +m
    timeout 60 sh -c 'until [ -e ready ]; do sleep 0.02; done'
}

# Waits for that command, and sets status, output and stderr.
finish() {
    status=0
    wait "$STARTED" || status=$?
    output=$(<out) stderr=$(<err)
}

# Sets HOSTS to the launcher's flags for two hosts on loopback, reached by an agent that clears the
# environment as ssh does.
fake_hosts() {
    cat >"$TMPDIR/agent" <<AGENT
#!/bin/bash
while [[ \$1 == -* ]]; do shift; done
mkdir -p "$TMPDIR/\$1"
exec env -i PATH="$PATH" HOME="$HOME" TMPDIR="$TMPDIR/\$1" UCX_TLS=self,sm \\
    OMPI_MCA_btl_vader_backing_directory="$TMPDIR/\$1" sh -c "\${*:2}"
AGENT
    chmod +x "$TMPDIR/agent"
    if [ "$MPI" = mpich ]; then
        HOSTS=(-launcher rsh -launcher-exec "$TMPDIR/agent" -iface lo -hosts "127.0.0.2,127.0.0.3")
    else
        [[ $("$MPIRUN" --version) == *" 4."* ]] || skip "Open MPI 5's daemons do not use loopback"
        printf '127.0.0.%s slots=1\n' 2 3 >"$TMPDIR/hosts"
        export OMPI_MCA_plm_rsh_agent=$TMPDIR/agent OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_rtc=^hwloc
        HOSTS=(--hostfile "$TMPDIR/hosts")
    fi
}

# Copies the installation to the given folder, and points STRATA there.
move_installation() {
    mkdir -p "$1"
    cp -a "$BUILD"/{bin,include,lib,libexec,share} "$1"
    STRATA=$(realpath "$1")/bin/strata
}
