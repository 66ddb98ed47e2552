# What the campaigns of injected faults share. docs/inject.md describes the lines that it reads.
#
#   strata run --with inject --set inject.list=on --set inject.truth=sites -- mpirun ...
#   mapfile -t choice < <(inject_choose sites "$seed")
#   strata run --with default,inject "${choice[@]}" --set inject.fault=loop \
#       --set inject.truth=truth -- mpirun ...
#   [ -s truth ] && echo "$(inject_field truth rank) $(inject_line "$(inject_field truth site)")"

# Usage: inject_choose SITES SEED [site|call]. Prints arguments for `strata run`, one a line, that
# choose a rank, a site and an occurrence from a dry run's list. With `site` every site is equally
# likely, with `call` every call. A poll is chosen early, since it may be repeated less often in the
# next run, and weighs as one call.
inject_choose() {
    grep '^executed' "$1" | LC_ALL=C sort | awk -F '\t' -v seed="$2" -v by="${3:-site}" '
        # Park and Miller, so that a seed means the same to every awk.
        function uniform() { return (state = state * 48271 % 2147483647) / 2147483647 }
        function value(field) { return substr(field, index(field, "=") + 1) }
        {
            rank[NR] = $2; call[NR] = $3; site[NR] = $4
            polls = value($6) + 0
            count[NR] = polls ? int(value($5) / 16) + 1 : value($5)
            weight[NR] = polls ? 1 : count[NR]
            ranks[$3, $4]++
        }
        END {
            if (NR == 0) exit 1
            # Squaring keeps the choices of neighbouring seeds apart.
            state = seed % 2147483646 + 1
            for (i = 0; i < 4; i++) state = int(uniform() * 46340 + seed % 46340) ^ 2 % 2147483646 + 1
            for (i = 1; i <= NR; i++)
                total += weight[i] = by == "site" ? 1 / ranks[call[i], site[i]] : weight[i]
            left = uniform() * total
            for (i = 1; i < NR && (left -= weight[i]) > 0; i++) continue
            printf "--set\ninject.%s\n--set\ninject.%s\n--set\ninject.%s\n", rank[i], call[i], site[i]
            printf "--set\ninject.occurrence=%.0f\n", int(uniform() * count[i]) + 1
        }'
}

# Usage: inject_field TRUTH KEY. A field of the first injection. Fails if there was none.
inject_field() {
    grep -m 1 '^injected' "$1" | tr '\t' '\n' | sed -n "s/^$2=//p" | grep .
}

# Usage: inject_line SITE. Prints FILE:LINE without the folder, as the report's JSON gives them, or
# else BINARY+OFFSET without the folder. Lines of system headers are passed over.
inject_line() {
    addr2line -i -e "${1%+*}" "${1##*+}" 2>/dev/null | sed 's/ (discriminator.*//' |
        grep -v -e '^/usr/include/' -e '^/usr/lib/.*/include/' -e '^??' -e ':[?0]$' |
        sed 's|.*/||' | grep -m 1 . || echo "${1##*/}"
}

# Usage: inject_site SITES FILE:LINE. The first site of a dry run's list that is on this line.
inject_site() {
    local site
    while read -r site; do
        [ "$(inject_line "$site")" != "${2##*/}" ] || { echo "$site" && return; }
    done < <(tr '\t' '\n' <"$1" | sed -n 's/^site=//p' | LC_ALL=C sort -u)
    return 1
}
