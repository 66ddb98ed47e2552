# What the tests of the providers share.
# shellcheck disable=SC2154 # set by ../lib/common.bash and by bats

PROGRAMS=tests/providers/programs

# Usage: module_line NAME [FLAG...]. Builds one of our modules, and prints its line.
module_line() {
    echo "module $(library "$PROGRAMS/$1" "${@:2}")"
}

# Usage: succeeds RANKS NAME [ARGUMENT...]. Runs one of our programs under ./.pnmpi.conf.
succeeds() {
    preloaded "$1" "$(program "$PROGRAMS/$2")" "${@:3}"
    assert_status 0
}

# Usage: all_true RANKS NAME [ARGUMENT...]. Every rank of a program that checks itself gets through.
all_true() {
    succeeds "$@"
    assert_lines "$output" 'all true' "$1"
}
