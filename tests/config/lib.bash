# What the tests of configurations share.
# shellcheck disable=SC2154 # bats sets output and stderr

# Usage: module NAME [MEMBERS [FLAG...]]. Builds ./NAME.so, with these members in its descriptor.
module() {
    cc -shared -fPIC -I"$BUILD/include" -DNAME="\"$1\"" -DMEMBERS="${2:-}" "${@:3}" \
        "$ROOT/tests/config/programs/module.c" -o "$1.so"
}

# Usage: tool PATH. Puts a plain PMPI tool there.
tool() {
    mkdir -p "$(dirname "$1")"
    cp "$(library tests/config/programs/tool.c)" "$1"
}

# Usage: chain [ARGUMENT...]. The layers that `strata config` shows, on one line: added providers
# with a "+", and each named stack as "[NAME]".
chain() {
    "$STRATA" config "$@" |
        sed -nE 's/^ +[0-9]+  (.*)  \(.*/\1/p; s/^ +\+  (.*)  \(.*/+\1/p; /^stack default/d
                 s/^stack ([^ ]*).*/[\1]/p' | paste -sd ' '
}

# Usage: refused CAUSE HINT [ARGUMENT...]. `strata config` fails with just this message.
refused() {
    JOB_SECONDS=10 job "$STRATA" config "${@:3}"
    assert_status 1
    assert_equal "$output" ""
    assert_equal "$(wc -l <<<"$stderr")" 2
    assert_contains "$(grep '^strata: error: ' <<<"$stderr")" "$1"
    assert_contains "$(grep '^strata: hint: ' <<<"$stderr")" "$2"
}
