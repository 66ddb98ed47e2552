#!/usr/bin/env bats
# What other tools read: SARIF, CSV, folded stacks, the schema and --fail-on.
# bats file_tags=once
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some dollars are not for this shell

load lib

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
    export TREE=$BATS_FILE_TMPDIR/tree RUNS=$BATS_FILE_TMPDIR
    mkdir -p "$TREE/.git" "$TREE/le cœur" "$TREE/build"
    cp "$ROOT/$TROUBLES" "$TREE/le cœur"
    (cd "$TREE/build" && "$MPICC" -g "../le cœur/troubles.c" -o app)
    for name in race leak; do
        record_in "$RUNS/$name" default,check "$TREE/build/app" $name
    done
}

# Usage: sarif DIRECTORY FILTER [FLAG...]. What the filter finds in the log's run.
sarif() {
    "$STRATA" report "$1" --sarif - "${@:3}" | jq -cr ".runs[0] | $2"
}

@test "SARIF has the rule, the level and the places of a finding, from the root of the work tree" {
    assert_equal "$(sarif "$RUNS/race" '. as $run | .results[] |
        [.ruleId, $run.tool.driver.rules[.ruleIndex].id, .level, .properties.ranks, .properties.rule]')" \
        '["buffer-race","buffer-race","error","0","changed"]'
    assert_equal "$(sarif "$RUNS/race" '.results[0] | .locations[], .relatedLocations[] | .physicalLocation |
        "\(.artifactLocation | .uriBaseId + " " + .uri) \(.region.startLine)"')" \
        "%SRCROOT% le%20c%C5%93ur/troubles.c $(line_of "$TROUBLES" RACES)
%SRCROOT% le%20c%C5%93ur/troubles.c $(line_of "$TROUBLES" COMPLETES)"
    assert_equal "$(sarif "$RUNS/race" '.originalUriBaseIds["%SRCROOT%"].uri')" "file://$(realpath "$TREE")/"
    assert_equal "$(sarif "$RUNS/race" '.results[0].locations[0].physicalLocation.artifactLocation.uri' \
        --source "$TREE/le cœur")" troubles.c
}

@test "fingerprints tell findings apart, and outlast moved lines and another folder" {
    { printf '\n\n\n' && cat "$ROOT/$TROUBLES"; } >troubles.c
    "$MPICC" -g troubles.c -o app
    record_in moved check ./app leak
    local prints='[.results[] | [.level, .partialFingerprints[]]]' first='.results[0].locations[0].physicalLocation.region'
    assert_equal "$(sarif moved "$prints")" "$(sarif "$RUNS/leak" "$prints")"
    assert_equal "$(sarif moved "$prints | unique | map(.[0])")" '["warning","warning"]'
    [ "$(sarif moved "$first")" != "$(sarif "$RUNS/leak" "$first")" ]
}

@test "CSV and folded stacks hold the profile's figures, and several outputs come at once" {
    job "$STRATA" report "$RUNS/race" --csv "le profil.csv" --folded folded --sarif log --dot graph
    assert_status 1
    assert_contains "$output" "error: buffer-race"
    assert_equal "$(csv_rows "le profil.csv" call file line count bytes)" \
        "$(report "$RUNS/race" '.profile[] | [.call, .where.file, .where.line, .count, .bytes] | map(tostring)')"
    assert_equal "$(grep -vc $'\r$' "le profil.csv")" 0
    assert_equal "$(grep MPI_Isend folded)" "race;MPI_Isend (../le cœur/troubles.c:$(line_of "$TROUBLES" RACES)) $(
        report "$RUNS/race" '.profile[] | select(.call == "MPI_Isend") | .seconds * 1e9 | round / 1000 | ceil')"
    assert_equal "$(jq -r .version log)" 2.1.0
    assert_equal "$("$STRATA" report "$RUNS/race" --csv -)" "$(cat "le profil.csv")"
}

@test "the schema refuses a report that breaks it" {
    local validate=("$ROOT/tests/report/validate" "$BUILD/share/strata/report.schema.json") change count=0
    report "$RUNS/race" . >good.json
    "${validate[@]}" good.json
    for change in 'del(.stacks)' '.run.outcome = "fine"' '.findings[0].ranks = "all"' \
        'del(.findings[0].where.line)' '.profile[-1].count = "1"' '.run.unheard_of = 1'; do
        count=$((count + 1))
        jq "$change" good.json >"bad-$count.json"
    done
    run -1 "${validate[@]}" bad-*.json
    assert_lines "$output" '# ' "$count"
    run -1 "${validate[0]}" --complete "${validate[1]}" good.json
    assert_contains "$output" "no report has anomaly"
}

# Usage: ends_with STATUS LEVEL COMMAND...
ends_with() {
    job "$STRATA" run --with check --fail-on "$2" -- "${@:3}"
    assert_status "$1"
}

@test "--fail-on fails a job that succeeded, by the gravity of its findings" {
    local app=("$MPIRUN" -n 1 "$TREE/build/app")
    ends_with 1 error "${app[@]}" race
    assert_contains "$stderr" "--fail-on makes its findings a failure"
    ends_with 0 error "${app[@]}" leak
    ends_with 1 warning "${app[@]}" leak
    ends_with 0 warning "${app[@]}" well
    run -0 "$STRATA" report "$RUNS/leak"
    run -1 "$STRATA" report "$RUNS/leak" --fail-on warning
}

@test "--fail-on keeps a job's own failure, and passes no job that it has not seen" {
    ends_with 7 error sh -c '"$@"; exit 7' sh "$MPIRUN" -n 1 "$TREE/build/app" race
    ends_with 2 error true
    job "$STRATA" run --fail-on error -- "$MPIRUN" -n 1 "$TREE/build/app" well : -n 1 env -u LD_PRELOAD "$TREE/build/app" well
    assert_status 2
    assert_contains "$stderr" "unchecked ranks"
    ends_with 2 errors true
    assert_contains "$stderr" "takes error or warning"
}

@test "--fail-on works as a rank's command, for a finding on another rank" {
    job "$MPIRUN" -n 2 "$STRATA" run --with check --fail-on error -- "$TREE/build/app" race second
    assert_status 1
    assert_contains "$stderr" "on rank 1, in MPI_Isend"
    job "$MPIRUN" -n 2 "$STRATA" run --with check --fail-on warning -- "$TREE/build/app" well
    assert_status 0
}

@test "an output replaces neither a record nor another output" {
    cp -a "$RUNS/leak" run
    job "$STRATA" report run --csv "$(echo ./run/*.strata)"
    assert_status 2
    diff -r "$RUNS/leak" run
    job "$STRATA" report run --csv out --sarif ./out
    assert_status 2
    assert_contains "$stderr" "--sarif writes to that file too"
}
