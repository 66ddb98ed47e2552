# Starts jobs side by side, since they mostly wait, and checks what they left.
# shellcheck disable=SC2154 # common.bash sets them

load ../lib/common

# Usage: launch NAME STRATA-OPTION... -- COMMAND... Records in NAME, beside NAME.err and NAME.status.
launch() {
    local name=$BATS_FILE_TMPDIR/$1 status=0
    mkdir -p "$name.tmp"
    TMPDIR=$name.tmp timeout -k 5 "${JOB_SECONDS:-120}" "$STRATA" run --out "$name" "${@:2}" \
        </dev/null >"$name.out" 2>"$name.err" 3>&- || status=$?
    echo $status >"$name.status"
}

# Waits until fewer than this many of the shell's jobs are running.
make_room() {
    while [ "$(jobs -pr | wc -l)" -ge "$1" ]; do sleep 0.05; done
}

file_setup() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    napping
}

found() {
    report "$BATS_FILE_TMPDIR/$1" "$2"
}

printed() {
    cat "$BATS_FILE_TMPDIR/$1.err"
}

status_of() {
    cat "$BATS_FILE_TMPDIR/$1.status"
}

# Usage: assert_cause NAME KIND RANKS SOURCE MARK. The job was ended, with this one finding.
assert_cause() {
    assert_equal "$(found "$1" '[.run.outcome, (.findings[] | .kind, .severity, .ranks, .where.line)] | join(" ")')" \
        "hung $2 error $3 $(line_of "tests/hang/$4" "$5")"
    assert_contains "$(printed "$1")" "error: $2:"
    [[ $(status_of "$1") != @(0|124) ]] || fail "exit status $(status_of "$1")"
}

# Usage: related NAME SOURCE MARK FILTER. What the filter finds in the related calls at that line.
related() {
    found "$1" ".findings[0].related[] | select(.line == $(line_of "tests/hang/$2" "$3")) | $4"
}
