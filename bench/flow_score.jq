# Input: a JSON report. $trials: the lines of flow_trials.c. Output: each trial whose data came
# wrong, with what the report made of it.
def is($trial): . != null and .library == $trial.library and .where.offset == $trial.site
    and .rank == $trial.rank;

. as $report
| $trials[]
| select(.end > 0)
| . as $trial
| [$report.findings[] | select(.where.function == $trial.function)] as $found
| $found[0] as $finding
| . + {
    found: ($found | length == 1 and (.[0] | .kind == "broken-flow" and .blame == "library"
        and .ranks == "1" and .related[0].function == $trial.function)),
    located: ($finding.offset != null and ([$finding.offset - .first,
        $finding.offset + $finding.length - .end] | map(fabs) | max <= 256)),
    hop: (if $finding.hop == null then "none"
        elif $finding.hop | is($trial) then "right"
        elif $finding.hop.other_end | is($trial) then "other end"
        else "wrong" end),
    said: ($finding | {offset, length, damage, basis: .hop.basis})
}
