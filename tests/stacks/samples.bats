#!/usr/bin/env bats
# Any thread can be sampled, whatever it holds or waits for, and does not notice.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets output

load lib

@test "no wait is cut short or prolonged, no handler is taken, and blocked signals are no obstacle" {
    configure "module $(library "$PROGRAMS/sampler.c")"
    preloaded 1 "$(program "$PROGRAMS/sleepers.c")"
    assert_lacks "$output" disturbed
    assert_contains "$output" "6 handlers, 2 waiting"
    found=$(report run '[.stacks_over_time[] | [.frames[].function] | join(",")] | join(" ")')
    for call in sleep nanosleep poll select epoll_wait pause read write sem_wait sigtimedwait; do
        # No stack is found through a sanitizer's wrappers of these two.
        [[ -n $SANITIZER && $call =~ read|write ]] || assert_contains "$found" "in_$call,$call"
    done
    assert_contains "$found" "deaf,with_room,pause"
    assert_contains "$found" "spinning_deaf,spinning"
    assert_equal "$(report run '.stacks_over_time[] | select(.frames[0].function == "main") | .samples')" 5
}

@test "a library that hangs as it is loaded, with the locks of malloc and stdio, is sampled" {
    unsanitized "a sanitizer replaces malloc_stats, in which the library hangs"
    preloaded 2 "$(program "$PROGRAMS/failing.c" -O2)" loading "$(library "$PROGRAMS/plugin.c")"
    assert_contains "$(stacks)" "1/1:main,fail,dlopen,prepare,dl_iterate_phdr,visit,malloc_stats,stall,pause"
    assert_equal "$(lines_in stall)" "$(line_of "$PROGRAMS/plugin.c" STALL)"
}

@test "an assertion, an exit, a call of nothing and an overflow are put at their lines" {
    failing=$(program "$PROGRAMS/failing.c" -O2)
    for how in assert:ASSERT:,assert_fail exit:EXIT:,exit null:NULL:; do
        rm -rf run
        IFS=: read -r way mark callee <<<"$how"
        preloaded 2 "$failing" "$way"
        assert_crash failing.c "/* $mark " "main,fail$callee"
    done
    rm -r run
    preloaded 2 "$failing" overflow
    assert_equal "$(report run '.findings[0].stack | [first, last | .function]')" '["main","descend"]'
}

@test "a binary without lines shows symbols, and one that is rebuilt shows offsets" {
    cp "$(program "$PROGRAMS/failing.c" -O2)" failing
    strip -g failing
    preloaded 2 ./failing assert
    assert_equal "$(report run '.findings[0].where | [.function, .line, .offset > 0]')" '["fail",null,true]'
    assert_contains "$(report run .run.notes)" "build it with -g"
    cp "$(program "$PROGRAMS/sleepers.c")" failing
    assert_equal "$(stacks)" "0/1:,MPI_Recv 1/1:,,assert_fail"
}

@test "C++ names read as in the source, without the standard library's frames" {
    preloaded 2 "$(program "$PROGRAMS/threads.cpp" -fopenmp)"
    region="main,mesh::Grid<int>::refine,mesh::Grid<int>::refine"
    if [[ $("$MPICXX" --version) == *clang* ]]; then
        # Clang unwinds to the edge of the region before it gives up.
        assert_crash threads.cpp std::sort "$region,clang_call_terminate"
    else
        assert_crash threads.cpp THROW "$region,std::sort,refine::{lambda}::operator(),std::vector::at"
    fi
    assert_contains "$(stacks)" "0/1:main::{lambda}::operator(),MPI_Comm_dup"
}

@test "a run that finishes shows no stacks" {
    preloaded 2 "$(program tests/core/programs/barriers.c)"
    assert_equal "$(report run '[.run.outcome, .stacks, .stack_classes]')" '["finished",[],null]'
}
