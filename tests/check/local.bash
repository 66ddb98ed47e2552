# For the tests of the local checks. A line of a program that deserves a finding ends with a comment
# such as /* error: RULE */, and all other lines must get none.
# shellcheck disable=SC2154 # common.bash sets them

# Usage: checked RANKS PROGRAM [ARGUMENT...]. Records in ./run.
checked() {
    crowded
    job "$STRATA" run --with "check${WITH:+,$WITH}" --out run -- "$MPIRUN" -n "$@"
}

# Usage: assert_marked SOURCE
assert_marked() {
    assert_status 0
    diff <(grep -noE '(/\*|!) (error|warning): [a-z -]*[a-z]' "$ROOT/$1" | sed -E 's/:[^ ]*//' | sort -u) \
        <(report run '.findings[] | "\(.where.line) \(.severity): \(.rule // .message)"' | sort -u)
}

# Usage: finding RULE FILTER. Applies a jq filter to the first finding under that rule.
finding() {
    report run "[.findings[] | select(.rule == \"$1\")] | sort_by(.where.line) | .[0] | $2"
}
