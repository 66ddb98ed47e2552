# What the tests of PnMPI's interface share.
# shellcheck disable=SC2034,SC2154 # the tests use what is set here; bats sets output

load ../lib/common

PNMPI=$BUILD/bin/pnmpi
PATCH=$BUILD/bin/pnmpi-patch

setup() {
    common_setup
    unset PNMPI_BE_SILENT PNMPI_DBGLEVEL PNMPI_DBGNODE STRATA_PREFIX
}

# Usage: tool NAME SOURCE [FLAG...]. Builds a module of tests/pnmpi/modules as ./NAME.so.
tool() {
    local built
    built=$(library "tests/pnmpi/modules/$2" -O2 -Wall -Wextra -Werror "${@:3}") || return
    cp "$built" "$1.so"
}

steps() {
    program tests/pnmpi/programs/steps.c
}

# Usage: play STEP... Runs these steps on one rank, with no banner.
play() {
    job "$MPIRUN" -n 1 "$PNMPI" -q -m "$PWD" "$(steps)" "$@"
}

# Usage: assert_output LINE... The job succeeded, and printed exactly this.
assert_output() {
    assert_status 0
    diff <(printf '%s\n' "$@") - <<<"$output" >&2
}
