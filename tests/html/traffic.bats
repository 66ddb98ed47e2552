#!/usr/bin/env bats
# What `profile` records for the matrix and the heat map.

load ../lib/common

# Usage: recorded STRATA-OPTION...
recorded() {
    crowded
    job "$STRATA" run "$@" --out run -- "$MPIRUN" -n 4 "$(program tests/html/programs/traffic.c -pthread)"
    assert_status 0
}

# Usage: data FILTER. Prints what jq finds in the page's data on the job.
data() {
    "$STRATA" report run --html - | sed -n '/id="data"/{n;p}' | jq -cr ".jobs[0] | $1"
}

@test "the matrix has every send by world ranks, and the heat map a sleep in its phase" {
    recorded --with default
    diff <(data '.matrix.cells[] | join(" ")') <(awk '{ count[$1 " " $2]++; bytes[$1 " " $2] += $3 }
        END { for (pair in count) print pair, count[pair], bytes[pair] }' ledger.* | sort)
    assert_equal "$(data '.heat | [.phases, (.rows | map(length))]')" '[4,[4,4,4,4]]'
    assert_equal "$(data '.heat.rows[2] | [map(.[0] > 0.29e9), .[0][1] > 0.1e9]')" \
        '[[false,false,true,false],true]'

    before=$(data '[.heat, .matrix]')
    "$STRATA" merge run
    rm run/node-*
    assert_equal "$(data '[.heat, .matrix]')" "$before"
}

# bats test_tags=once
@test "phases that are not kept apart join the last, and without comm there is no matrix" {
    recorded --with profile --set profile.phases=2
    assert_equal "$(data '[.matrix, .heat.phases, (.heat.rows | length), .heat.rows[1][2][0] > 0.29e9]')" \
        '[null,4,2,true]'
}
