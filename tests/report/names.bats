#!/usr/bin/env bats
# Names stay text in every output, whatever they hold.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets output

load lib

# An escape sequence, a newline, C1 and bidi controls, invalid UTF-8, and each format's own marks.
ODD=$'=\e[2J\n\xc2\x9b\xe2\x80\xae\xe2\x80\x8f\xff"\'\\,;@{0}[a](1)&lt;$(touch planted)'

teardown() {
    stop_job
}

@test "a file, its lines, a function, a communicator and a host" {
    { sed '/STAYS/q' "$ROOT/$TROUBLES" && printf '\t/* %s */\n' "${ODD//$'\n'/$'\r'}" &&
        sed '1,/STAYS/d' "$ROOT/$TROUBLES"; } >"$ODD.c"
    # The compiler wrappers of some MPIs would evaluate the name.
    local flags
    read -ra flags < <("$MPICC" -show | grep -o -- ' -I[^ ]*' | xargs)
    cc -g -w "${flags[@]}" -Dmain=other_main -c "./$ODD.c" -o odd.o
    echo 'int other_main(int, char **); int entry(int n, char **v) { return other_main(n, v); }
        int main(int n, char **v) { return entry(n, v); }' | cc -x c -c - -o entry.o
    objcopy --redefine-sym "entry=-${ODD//[=@]/} 12" entry.o
    "$MPICC" odd.o entry.o -o app
    local nodes
    nodes=$(library tests/hang/nodes.c)
    # shellcheck disable=SC2016 # the inner shell expands them
    start_hang sh -c 'LD_PRELOAD="$LD_PRELOAD $0" NODE_NAME=-$1 exec ./app stay "$1"' "$nodes" "$ODD"

    job "$STRATA" report run --all --dot graph --sarif sarif --csv csv --folded folded
    report run . >json
    assert_contains "$output" 'sleep(1); /* STAYS */'
    assert_contains "$output" "| /* =�[2J ����\"'\\,;@{0}"
    assert_contains "$(jq -r '.findings[0] | .host, .where.file, .related[0].communicator' json | grep -cF '@{0}')" 3
    assert_text "$output$(cat err graph csv folded && jq -r '.. | strings' json sarif)"

    ssh() { printf '%s\n' "$@"; }
    assert_equal "$(eval "$(grep '^ *ssh -t' <<<"$output")")" \
        "$(jq -r '.findings[0] | "-t", "--", .host, "gdb", "-p", .pid' json)"
    [ ! -e planted ]

    assert_contains "$(dot -Tsvg graph)" '&quot;&#39;\,;@{0}[a](1)&amp;lt;'
    assert_contains "$(jq -r '.runs[0].results[0].relatedLocations[0].message.text' sarif)" '@{{0}}[a] (1)'
    assert_contains "$(jq -r '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri' sarif)" \
        '%3D%1B%5B2J%0A%C2%9B%E2%80%AE%E2%80%8F%FF%22'
    assert_contains "$(csv_rows csv file)" ",;'@{0}"
    assert_equal "$(awk -F ';' '/;sleep/ { print $1, NF, $2 ~ /_12$/ }' folded | sort -u)" "main 5 1"
}
