# What the tests of stack samples share.

load ../lib/common

PROGRAMS=tests/stacks/programs

setup() {
    common_setup
    ulimit -c 0
    export OMP_WAIT_POLICY=passive
    configure "module stacks"
}

# Prints each stack of ./run as RANKS/THREADS:FUNCTION,..., sorted.
stacks() {
    report run '[.stacks[] | "\(.ranks)/\(.threads):\([.frames[].function] | join(","))"] | sort | join(" ")'
}

# Usage: lines_in FUNCTION. The lines of that function's innermost frames.
lines_in() {
    report run "[.stacks[] | [.frames[] | select(.function == \"$1\")][-1].line // empty] | unique | join(\" \")"
}

# Usage: assert_crash SOURCE MARK FUNCTIONS. Rank 1 failed at the marked line, with this stack.
assert_crash() {
    assert_equal "$(report run '.findings[0] | "\(.kind) \(.ranks) \(.where.line) \([.stack[].function] | join(","))"')" \
        "crash 1 $(line_of "$PROGRAMS/$1" "$2") $3"
}
