# For the tests of `strata merge`: runs on several nodes, and merges of them.
# shellcheck disable=SC2154 # common.bash sets them

load ../lib/common

# Usage: record NAME RANKS STRATA-OPTION... -- PROGRAM ARGUMENT...
# Records a job in the file's folder. Each rank has a host name, and so a node file, of its own.
record() {
    local folder=$BATS_FILE_TMPDIR/$1 ranks=$2 options=() blocks=() rank
    shift 2
    while [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    for ((rank = 0; rank < ranks; rank++)); do
        blocks+=(: -n 1 env "NODE_NAME=n$rank" "${@:2}")
    done
    mkdir -p "$folder.tmp"
    TMPDIR=$folder.tmp LD_PRELOAD="${LD_PRELOAD:-} $(library tests/hang/nodes.c)" timeout -k 5 120 \
        "$STRATA" run --out "$folder" "${options[@]}" -- "$MPIRUN" "${blocks[@]:1}" \
        </dev/null >"$folder.log" 2>&1 3>&- || true
}

# Usage: fresh NAME. Makes ./run a copy of that recording.
fresh() {
    rm -rf run
    cp -a "$BATS_FILE_TMPDIR/$1" run
}

# Usage: merge PROCESSES ARGUMENT... With 0 processes there is no launcher.
merge() {
    if [ "$1" -eq 0 ]; then
        job "$STRATA" merge "${@:2}"
    else
        job "$MPIRUN" -n "$1" "$STRATA" merge "${@:2}"
    fi
}

# Usage: merge_apart FOLDER... One process in each folder merges the ./run that it sees there.
merge_apart() {
    local blocks=() folder
    for folder; do
        blocks+=(: -n 1 -wdir "$PWD/$folder" "$STRATA" merge run)
    done
    job "$MPIRUN" "${blocks[@]:1}"
}

# Usage: reports [FLAG...]. Prints the report of ./run in each form, with its exit status.
reports() {
    rm -rf forms
    mkdir forms
    "$STRATA" report run "$@" 2>&1 || echo "status $?"
    "$STRATA" report run --all --html forms/html --dot forms/dot --sarif forms/sarif --csv forms/csv \
        --folded forms/folded "$@" 2>&1 || echo "status $?"
    "$STRATA" report run --json "$@" 2>&1 || echo "status $?"
    cat forms/*
}
