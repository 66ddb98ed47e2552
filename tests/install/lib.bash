# What the tests of installations share.
# shellcheck disable=SC2034,SC2154 # the tests use what is set here; bats sets stderr

load ../lib/common

VERSION=$("$STRATA" --version | cut -d ' ' -f 2)
AWKWARD="l'été à Zürich"

# Usage: make_built TARGET VARIABLE=VALUE... Nothing is built anew, as other tests are using the tree.
make_built() {
    env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" -o all -o FORCE BUILD="${BUILD#"$ROOT"/}" "$@"
}

# Usage: assert_diagnoses PREFIX. The installation finds the hang of the example that it holds.
assert_diagnoses() {
    cp "$1/share/doc/strata/examples/solver.c" .
    "$MPICC" -g solver.c -o solver
    rm -rf run
    napping
    job "$1/bin/strata" run --out run --set hang.after=1s --set hang.action=abort -- "$MPIRUN" -n 4 ./solver
    unset LD_PRELOAD
    assert_failure
    assert_contains "$stderr" "in refine()"
    assert_equal "$(STRATA=$1/bin/strata report run \
        '.findings[] | select(.kind == "hang") | [.ranks, .where.function, .where.line > 0]')" '["3","refine",true]'

    job "$MPIRUN" -n 2 "$1/bin/strata" merge run
    assert_status 0
    [ -s run/summary ]
}
