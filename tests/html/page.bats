#!/usr/bin/env bats
# bats file_tags=once
# The HTML report in headless Chromium. One start serves all tests: probe.html lists what it saw.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

MARKUP='</script><!--<img src=x onerror=alert(1)>"&amp;'\'
NAME=$'\e[1m\xff\xe2\x80\xa8</script><b>"'

# Usage: record DIRECTORY RANKS WITH COMMAND...
record() {
    job "$STRATA" run --out "$1" --with "$3" "${SETTINGS[@]}" -- "$MPIRUN" -n "$2" "${@:4}"
}

# Markup is in the names of its program, file, function and communicator, and in its source line.
record_hang() {
    local source='</script><b>é".c' SETTINGS=(--set hang.after=1s --set hang.action=abort)
    mkdir '<'
    MARKUP=$MARKUP perl -pe 's/MARK \*/$ENV{MARKUP} */' "$ROOT/tests/html/programs/stuck.c" >"$source"
    "$MPICC" -g "$source" -o '<i>&lt;'
    MARKUP=$MARKUP perl -0777 -pi -e 's/name_that_the_test_replaces_in_the_binary_{7}/$ENV{MARKUP}/g' './<i>&lt;'
    record hang 3 default './<i>&lt;' "$NAME"
    echo junk >'hang/node-<img src=y>.strata'
}

record_all() {
    local ranks growing baselines=()
    growing=$(program tests/html/programs/growing.c)
    napping
    record_hang
    for ranks in 2 3 4 5 8; do
        record "on$ranks" "$ranks" scale,profile,comm "$growing"
        [ "$ranks" = 8 ] || baselines+=(--baseline "on$ranks")
    done
    record flow 2 flow "$(program tests/flow/programs/cases.c -O2)" patched
    job "$STRATA" run --out jobs -- bash -c "$MPIRUN -n 2 $growing && $MPIRUN -n 1 $growing"
    "$STRATA" report on8 "${baselines[@]}" --html scale.html >/dev/null
    MPI=$MPI RECORDINGS=$PWD/recordings "$ROOT/bench/simulator/simulate" "$BUILD" none large --ranks 5000 >/dev/null
    for name in hang flow jobs large; do
        "$STRATA" report "$name" --html "$name.html" >/dev/null || echo "$name $?" >>statuses
    done
}

setup_file() {
    CHROMIUM=$(command -v chromium || command -v chromium-browser) || return 0
    export CHROMIUM
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    record_all 3>&-
    # The control shows that a script's error and a request would be noticed.
    sed 's|^</body>|<img src="missing.png"><script>throw new Error("planted")</script>&|' flow.html >control.html
    cp "$ROOT/tests/html/probe.html" .
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND'
        --user-data-dir="$PWD/browser" --allow-file-access-from-files --enable-logging=stderr)
    [ "$(id -u)" -ne 0 ] || flags+=(--no-sandbox)
    env -u LD_PRELOAD timeout -k 5 180 "$CHROMIUM" "${flags[@]}" --dump-dom \
        "file://$PWD/probe.html#hang,scale,flow,jobs,large,control" >/dev/null 2>log 3>&-
    printf '%b' "$(sed -n 's/.*"seen \(.*\) end".*/\1/; T; s/%/\\x/gp' log)" >seen.json
}

setup() {
    [ -n "${CHROMIUM:-}" ] || skip "Chromium is not installed"
    cd "$BATS_FILE_TMPDIR/work" || return
    [ -s seen.json ] || fail "the probe did not finish: $(cat log)"
}

# Usage: assert_seen FILTER JSON
assert_seen() {
    assert_equal "$(jq -c "$1" seen.json)" "$2"
}

@test "pages render with no error and no request, and have the sections that they have data for" {
    assert_equal "$(grep CONSOLE log | grep -v '/probe.html\|/control.html')" ""
    assert_contains "$(grep CONSOLE log)" "Uncaught Error: planted"
    assert_contains "$(grep CONSOLE log)" "missing.png"
    assert_seen 'del(.control) | map([.requests, .overflows, .nonsense]) | unique' '[[0,false,false]]'
    assert_seen .hang.sections '["findings","stacks","waits","progress","heat","matrix","profile"]'
    assert_seen .scale.sections '["findings","curves","heat","matrix","profile"]'
    assert_seen .flow.sections '["findings","flows"]'
    assert_equal "$(xargs <statuses)" "hang 1 flow 1"
}

@test "a hang comes first with its line and next step, and its rank is marked in every picture" {
    assert_contains "$(jq -r '.hang.messages[0]' seen.json)" "rank 1 "
    assert_contains "$(jq -r '.hang.marked[0]' seen.json)" "sleep(1);"
    assert_seen '.hang.next[0] | length > 20' true
    assert_seen .hang.suspects '["rank 1","rank 1","rank 1","1","1"]'
    assert_seen '.hang.waits[1] | endswith("waits for rank 1")' true
    assert_seen .hang.arrows '[true,true]'
}

@test "stacks have a colour for each class, and fold one by one or all at once" {
    assert_seen '.hang | [.colours, .folding]' '[2,[2,1,0,2]]'
}

@test "the profile sorts both ways by number and by name, filters, and shows what grew" {
    assert_seen '.scale.sorted[0]' '["3,200","24","24","8","8","8","8"]'
    assert_seen '.scale.sorted | .[1] == (.[0] | reverse)' true
    assert_seen '.scale.sorted[2] | [.[0], .[-1], . == sort]' '["MPI_Barrier","MPI_Sendrecv_replace",true]'
    assert_seen .scale.filtered '["MPI_Barrier"]'
    assert_seen '.scale.changes | any(contains("calls"))' true
}

@test "the matrix is painted, and the arrow keys read its cells" {
    assert_seen .hang.painted '[false,true,false]'
    assert_seen .hang.cells '["Rank 0 to rank 1: 4 B in 1 message.","Rank 0 to rank 2: nothing."]'
}

@test "the maps of thousands of ranks hold several in a cell, and the page stays small" {
    assert_seen '.large.sections | contains(["heat", "matrix"])' true
    assert_seen '.large.cells[0] | test("^Ranks [0-9,]+.[0-9,]+ to ranks ")' true
    [ "$(stat -c %s large.html)" -lt 200000 ]
}

@test "a curve shows its forecast, a flow its first bad hop, and each job can be chosen" {
    assert_contains "$(jq -r '.scale.charts[0]' seen.json)" "400 in this run, 8 predicted"
    assert_seen '.flow.hops[-1]' '"first bad"'
    assert_contains "$(jq -r .jobs.otherJob seen.json)" "2 ranks on 1 node"
}

@test "names stay text, whatever they hold" {
    assert_seen '.hang | [.scripts, .tags - (.tags - ["img", "b", "i"])]' '[2,[]]'
    assert_contains "$(jq -r .hang.headline seen.json)" '<i>&lt; hung'
    assert_contains "$(jq -r '.hang.places[0]' seen.json)" '</script><b>é".c:9 in '"$MARKUP"
    assert_contains "$(jq -r '.hang.marked[0]' seen.json)" "$MARKUP"
    assert_contains "$(jq -r '.hang.frames[]' seen.json)" "$MARKUP"
    assert_contains "$(jq -r '.hang.waits[1]' seen.json)" '�[1m��</script><b>"'
    assert_contains "$(jq -r '.hang.messages[]' seen.json)" 'node-<img src=y>.strata'
    assert_equal "$(LC_ALL=C grep -c '[^ -~]' hang.html)" 0
}
