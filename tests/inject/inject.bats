#!/usr/bin/env bats
# The module `inject`: each fault has its effect, at the chosen call and nowhere else.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../../bench/inject

VICTIM=tests/inject/programs/victim.c

setup() {
    common_setup
    crowded
}

# Usage: instance OPTION=VALUE... Prints the lines of one instance.
instance() {
    printf '%s\n' 'module inject' 'argument truth truth'
    printf 'argument %s\n' "${@/=/ }"
}

# Usage: injected WAY [ARGUMENT...]. Runs the victim under ./.pnmpi.conf, to a good end.
injected() {
    rm -rf run truth
    job "$STRATA" run --config .pnmpi.conf "${@:2}" --out run -- "$MPIRUN" -n 2 "$(program $VICTIM)" "$1"
    assert_status 0
}

@test "messages are dropped, repeated and flipped, and the modules below see the program do it" {
    configure "$(instance rank=0 fault=drop phase=2)" "$(instance rank=0 fault=repeat phase=3)" \
        "$(instance rank=0 fault=flip phase=4)" \
        "$(instance rank=1 fault=flip where=after occurrence=5)" 'module profile'
    for way in replace isend send; do
        injected $way
        assert_contains "$output" 'got 1:0 3:0 3:0 4:1 5:1.'
        assert_lines "$(cat truth)" injected 4
    done
    assert_equal "$(report run "[.profile[] | select(.where.line == $(line_of $VICTIM 'the send'))][0].count")" 6
}

@test "a dry run lists the sites, and a choice from it is hit and told" {
    configure "$(instance list=on fault=drop)"
    injected send
    assert_contains "$output" 'got 1:0 2:0 3:0 4:0 5:0.'
    mv truth sites
    assert_equal "$(cut -f 1,2,3,5 sites | sort | xargs)" \
        'executed rank=0 call=MPI_Send count=1 executed rank=0 call=MPI_Send count=5'
    line=victim.c:$(line_of $VICTIM 'the send')
    site=$(inject_site sites "$line")

    # All six calls are chosen, about equally often.
    for seed in {1..90}; do inject_choose sites "$seed" call | xargs; done | sort | uniq -c >chosen
    assert_equal "$(awk '$1 >= 7 && $1 <= 25' chosen | wc -l)" 6

    configure "$(instance fault=drop)"
    mapfile -t choice < <(grep -F "$site" chosen | grep 'occurrence=4' | xargs -n 1 | tail -n +2)
    injected send "${choice[@]}"
    assert_contains "$output" 'got 1:0 2:0 3:0 5:0.'
    assert_equal "$(for key in rank fault call phase occurrence; do inject_field truth $key; done | xargs)" \
        '0 drop MPI_Send 4 4'
    assert_equal "$(inject_line "$(inject_field truth site)")" "$line"
}

@test "delays take their time between calls, and threads are started" {
    configure "$(instance rank=0 fault=delay duration=50ms busy=off call=MPI_Send every=2 times=0)" \
        "$(instance rank=0 fault=delay duration=20ms call=MPI_Barrier where=after)" \
        "$(instance rank=0 fault=cpu duration=0 phase=5)" \
        "$(instance rank=0 fault=memory duration=0 size=1M threads=2 phase=5)"
    injected send
    read -r milliseconds _ threads _ < <(grep threads <<<"$output")
    [ "$milliseconds" -ge 170 ] || fail "only $milliseconds ms"
    assert_equal "$threads" 3
    grep 'fault=delay.where=before' truth >first
    assert_equal "$(inject_line "$(inject_field first previous_site)")" "victim.c:$(line_of $VICTIM 'the barrier')"
}

@test "the seed chooses one rank, and a call that never comes is admitted" {
    configure "$(instance fault=delay duration=1ms occurrence=0 among=3 seed=7)" \
        "$(instance fault=loop rank=1 call=MPI_Ssend)"
    injected send
    assert_lines "$(cat truth)" injected 1
    assert_contains "$stderr" 'nothing was injected'
}

@test "mistakes in the options stop the job" {
    only_on mpich 'the MPI does not matter'
    for mistake in 'rank=1:has no rank 1' 'rank=-1:is not a rank' 'site=victim.c:is not a site' \
        "call=MPI_Sned:no MPI function 'MPI_Sned'" 'phase=x:is not a phase' 'every=0:at least 1' \
        'where=after:cannot be dropped' 'truth=no/such:cannot write no/such'; do
        rm -rf run
        job "$STRATA" run --with inject --set inject.fault=drop --set "inject.${mistake%%:*}" \
            --out run -- "$MPIRUN" -n 1 "$(program $VICTIM)" send
        assert_failure
        assert_contains "$stderr" "${mistake#*:}"
    done
}
