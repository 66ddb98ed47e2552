# For tests whose jobs all have two ranks.

load ../lib/common

setup() {
    common_setup
    crowded
}

# Usage: pair_under FLAG... -- PROGRAM [ARGUMENT...]. Runs it with these flags, recording in ./run.
pair_under() {
    local flags=()
    while [ "$1" != -- ]; do
        flags+=("$1")
        shift
    done
    rm -rf run
    job "$STRATA" run --out run "${flags[@]}" -- "$MPIRUN" -n 2 "${@:2}"
}
