# Compares a run's findings with the comments in its source; programs/cases.h has the rules.
# shellcheck disable=SC2034,SC2154 # the tests use what is set here; common.bash sets the rest

CASES=tests/types/programs

# Usage: expected SOURCE. Prints "LINE KIND SEVERITY", and "?" after those that may be missing.
expected() {
    awk -v without="${WITHOUT:-^$}" '$0 !~ without && match($0, /(\/\*|\/\/|!) (MISMATCH|OVERRUN|mismatch|overrun)[ ,?A-Za-z]*/) {
        count = split(substr($0, RSTART, RLENGTH), words, /[ ,]+/)
        for (i = 2; i <= count && tolower(words[i]) ~ /^(mismatch|overrun)/; i++)
            print NR, tolower(words[i]) ~ /^m/ ? "type-mismatch" : "buffer-overrun",
                (words[i] ~ /^[MO]/ ? "error" : "warning") (words[i] ~ /\?/ ? " ?" : "")
    }' "$ROOT/$1" | sort
}

found() {
    report run '.findings[] | "\(.where.line) \(.kind) \(.severity)"' | sort -u
}

# Usage: assert_cases SOURCE [optimised]
assert_cases() {
    local all got missing extra
    all=$(expected "$1")
    got=$(found)
    [ -n "$all" ] || fail "no cases in $1"
    extra=$(comm -13 <(cut -d ' ' -f 1-3 <<<"$all" | sort) - <<<"$got")
    [ -z "${2:-}" ] || all=$(grep -v '?' <<<"$all")
    missing=$(comm -23 <(cut -d ' ' -f 1-3 <<<"$all" | sort) - <<<"$got")
    # A sanitizer brings its own allocator, so what is known of the heap is no proof, or not known.
    if [ -n "$SANITIZER" ] && [ -n "$got" ]; then
        missing='' extra=$(comm -13 <(cut -d ' ' -f 1,2 <<<"$(expected "$1")" | sort -u) \
            <(cut -d ' ' -f 1,2 <<<"$got" | sort -u))
    fi
    [ -z "$missing$extra" ] || fail "missing:" "$missing" "false:" "$extra" "$stderr"
}

# Usage: checked RANKS PROGRAM [ARGUMENT...]. Runs it under the modules in WITH, recording in ./run.
checked() {
    rm -rf run
    job "$STRATA" run --with "${WITH:-types}" --out run -- "$MPIRUN" -n "$@"
    assert_status 0
}

use_clang() {
    export MPICH_CC=clang OMPI_CC=clang MPICH_CXX=clang++ OMPI_CXX=clang++
}
