# What every bats file loads: an empty working directory, the MPI under test, and assertions.
# shellcheck disable=SC2034,SC2154 # the tests use what is set here; bats sets status, output, stderr

bats_require_minimum_version 1.5.0

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD=$STRATA_TEST_BUILD
STRATA=$BUILD/bin/strata
LIBSTRATA=$BUILD/lib/libstrata.so

# shellcheck source=scripts/mpi.bash
source "$ROOT/scripts/mpi.bash"
use_mpi "$BUILD" "$STRATA_TEST_MPI"

# shellcheck source=tests/lib/sanitizer.bash
source "$ROOT/tests/lib/sanitizer.bash"

# A file that has a setup of its own calls this first.
common_setup() {
    unset PNMPI_CONF PNMPI_LIB_PATH STRATA_WITH STRATA_SET STRATA_OUT LD_PRELOAD MAKEFLAGS MAKELEVEL
    export HOME=$BATS_TEST_TMPDIR/home TMPDIR=$BATS_TEST_TMPDIR/tmp
    export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
    export OMPI_MCA_odls_base_sigkill_timeout=0
    name_reports
    mkdir -p "$HOME" "$TMPDIR" "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

setup() {
    common_setup
}

# Usage: program SOURCE [FLAG...]. Builds a C, C++ or Fortran source, named from the project's root,
# for the MPI under test, and prints the program's path. Equal requests share one build.
program() {
    local source=$ROOT/$1 name compiler folder
    name=$(basename "${1%.*}")
    case $1 in
    *.cpp) compiler=$MPICXX ;;
    *.f | *.f90 | *.F90) compiler=$MPIFC ;;
    *) compiler=$MPICC ;;
    esac
    shift
    # MPICH leaves stdout unbuffered, where puts writes twice, and two ranks' lines would mix.
    [ "$compiler" = "$MPIFC" ] || set -- -fno-builtin-printf "$@"
    [[ " $* " != *" -shared "* ]] || name=$name.so
    folder=$BATS_RUN_TMPDIR/built/$(echo "$MPI $source $*" | cksum | cut -d ' ' -f 1)
    if [ ! -e "$folder/$name" ]; then
        mkdir -p "$folder"
        (cd "$folder" && "$compiler" -g -D_GNU_SOURCE -I"$ROOT" -I"$BUILD/include" "$source" "$@" \
            -o "$name") >&2 || return
    fi
    echo "$folder/$name"
}

# The same for a shared object.
library() {
    program "$1" -shared -fPIC "${@:2}"
}

# Usage: job COMMAND... Runs it under a time limit, and sets status, output and stderr. Its input is
# silent but never ends: MPICH's launcher dies of SIGPIPE if it passes the end on to a job that is gone.
job() {
    local silence=$BATS_RUN_TMPDIR/silence
    mkfifo "$silence" 2>/dev/null || [ -p "$silence" ]
    run --separate-stderr timeout -k 5 "${JOB_SECONDS:-120}" "$@" <>"$silence"
}

# Usage: preloaded RANKS PROGRAM [ARGUMENT...]. A job under the bare preload, recording in ./run.
preloaded() {
    job "$MPIRUN" -n "$1" env LD_PRELOAD="$LIBSTRATA ${LD_PRELOAD:-}" STRATA_OUT="$PWD/run" "${@:2}"
}

# Usage: configure LINE... Writes ./.pnmpi.conf.
configure() {
    printf '%s\n' "$@" >.pnmpi.conf
}

# Usage: only_on FAMILY REASON
only_on() {
    [ "$MPI" = "$1" ] || skip "$2"
}

# Usage: needs_application COMMAND|mpi4py. Skips unless Debian built it for the library under test.
needs_application() {
    local binary
    if [ "$1" = mpi4py ]; then
        binary=$(echo /usr/lib/python3/dist-packages/mpi4py/MPI*.so)
    else
        binary=$(command -v "$1") || skip "$1 is not installed"
    fi
    links_mpi "$binary" || skip "Debian's $1 is built for another MPI"
}

# Usage: mpi_since FAMILY MAJOR. Whether the MPI under test is that family, in that version or a later one.
mpi_since() {
    [ "$MPI" = "$1" ] && [ "$("$MPIRUN" --version | grep -oE '[0-9]+\.[0-9]' | sed 's/\..*//; q')" -ge "$2" ]
}

# Usage: until_true COMMAND... For a job in the background that prints to ./err.
until_true() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        [ $SECONDS -lt $deadline ] || fail "never true: $*" "$(cat err)" || return
        sleep 0.1
    done
}

# Ends the job in the background whose process is `running`, if there is one.
stop_job() {
    [ -z "${running:-}" ] || { kill "$running" 2>/dev/null && wait "$running"; } || true
    running=
}

# Usage: line_of SOURCE MARK. The number of the one line that holds the mark.
line_of() {
    grep -nF -- "$2" "$ROOT/$1" | cut -d : -f 1
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

assert_equal() {
    [ "$1" = "$2" ] || fail "expected: $2" "     got: $1"
}

assert_status() {
    [ "$status" -eq "$1" ] || fail "expected exit status $1, got $status" "${stderr:-}"
}

# The job failed by itself, and not by the time limit.
assert_failure() {
    if [ "$status" -eq 0 ] || [ "$status" -eq 124 ]; then
        fail "expected a failure, got exit status $status" "${stderr:-}"
    fi
}

assert_contains() {
    [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

assert_lacks() {
    [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# Usage: assert_lines TEXT PIECE N. Exactly N lines of the text hold the piece.
assert_lines() {
    local found
    found=$(grep -cF -- "$2" <<<"$1" || true)
    [ "$found" -eq "$3" ] || fail "expected $3 lines with: $2" "found $found in: $1"
}

# Usage: report DIRECTORY FILTER [FLAG...]. Prints what a jq filter finds in the JSON report, which is
# kept for tests/run to validate.
report() {
    local kept
    kept=$(mktemp -p "${STRATA_TEST_REPORTS:-$BATS_RUN_TMPDIR}")
    "$STRATA" report "$1" --json "${@:3}" >"$kept" || true
    jq -cr "$2" "$kept"
}

# Call it before a job with more ranks than cores. MPICH would spin through its time slices.
crowded() {
    [ "$MPI" = mpich ] || return 0
    local yielder=$BATS_RUN_TMPDIR/yield.so
    [ -e "$yielder" ] || cc -O2 -shared -fPIC -D_GNU_SOURCE "$ROOT/tests/lib/yield.c" -o "$yielder"
    export LD_PRELOAD=$yielder
}

# The same for a job that will be stuck, where Open MPI's yielding would still fill the cores.
napping() {
    crowded
    [ "$MPI" = openmpi ] || return 0
    local napper=$BATS_RUN_TMPDIR/nap.so
    [ -e "$napper" ] || cc -O2 -shared -fPIC -D_GNU_SOURCE "$ROOT/tests/lib/nap.c" -o "$napper"
    export LD_PRELOAD=$napper
}
