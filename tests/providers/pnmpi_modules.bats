#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets output and stderr

load ../lib/common
load lib

# Usage: assert_printed RANK PATTERN <<<LINES. The rank's lines that match, with no addresses or handles.
assert_printed() {
    diff - <(grep -E "$2" "out.$1" | sed -E 's/ +0x[0-9a-f]+/ X/; s/DT -?[0-9]+/DT X/; s|(channel [0-9]+)/.*|\1|')
}

@test "a PnMPI module keeps data with requests, reads it from statuses, and iterates over types" {
    configure 'module status' 'module datatype' 'argument check 1' "$(module_line keeper.c)" \
        'module requests' 'argument check 1'
    succeeds 2 talk.c
    local form=0 call
    for call in Wait Test Waitall Testall Waitany Testany Waitsome Testsome; do
        assert_lines "$(cat out.0)" "$call: type 7 count 1 tag $form kept $((1000 + form))" 1
        assert_lines "$(cat out.1)" "$call: type 0 count 4 tag $form kept $((1000 + form))" 1
        form=$((form + 1))
    done
    assert_printed 0 'sum|type 1|CHECK' <<'LINES'
sent a sum of 21
Wait: type 1 count 0 tag 21 kept 1021
Wait: type 1 count 0 tag 20 kept 1020
DATATYPE CHECK: all datatypes have been cleaned up on node 0
REQUEST CHECK: all requests have been cleaned up on node 0
LINES
    assert_contains "$(cat out.1)" 'DATATYPE CHECK: Node 1 had datatypes that have not been cleaned up'
    assert_lines "$(cat out.1)" 'with size 20' 1
    assert_printed 1 '^Node' <<<'Node 1: Ssend count 1, node 0, persistent 1'
}

@test "dtprint and commsub-print show messages and their layouts" {
    configure 'module dtprint' 'module commsub-print' 'argument verbose 1'
    succeeds 2 talk.c
    assert_printed 0 'to 1 :|buf|end [0]' <<'LINES'
Starting to send 0 (2 x DT X) to 1 channel 100
Sending to 1 :
	1 INT    of size 4 at buf X / 0
	2 DOUBLE of size 8 at buf X / 8
	1 INT    of size 4 at buf X / 24
	2 DOUBLE of size 8 at buf X / 32
--> Send 0 done (2 x DT X) to 1 channel 100
LINES
    configure 'module status' 'module datatype' 'module commsub-print' 'argument verbose 3' 'module requests'
    succeeds 2 talk.c
    assert_contains "$(cat out.1)" 'Receive 0 done (2 x DT'
    assert_contains "$(cat out.1)" $'/ 24\n\tContents: 4 0 0 0\n'
}

@test "a user's commsub tool gets messages, and collectives as messages, but not its own" {
    configure "$(module_line tracer.cpp -DSUBMODNAME='"tracer"')" 'argument verbose 2'
    succeeds 2 talk.c
    assert_lines "$(cat out.0)" 'posted send' 10
    assert_lines "$(cat out.1)" 'posted receive' 8
    assert_printed 1 '^(received|collective|reduce|finalize)|4243' <<'LINES'
received 2 peer 0 tag 100 type 0
received 1 peer 0 tag 0 type 1 in 100
received 1 peer 0 tag 1 type 1 in 0
received 1 peer 0 tag 2 type 1 in 700
received 1 peer 0 tag 3 type 1 in 600
received 1 peer 0 tag 4 type 1 in 300
received 1 peer 0 tag 5 type 1 in 200
received 1 peer 0 tag 6 type 1 in 500
received 1 peer 0 tag 7 type 1 in 400
collective 23 root 1
sent 3 peer 0 tag 4243 type 23 at 0
sent 3 peer 1 tag 4243 type 23 at 0
received 3 peer 1 tag 4243 type 23 at 0
collective 42 root 1
sent 2 peer 1 tag 4243 type 42 at 4
received 1 peer 0 tag 4243 type 42 at 20
received 2 peer 1 tag 4243 type 42 at 4
collective 94 root -1
sent 2 peer 0 tag 4243 type 94 at 0
sent 2 peer 1 tag 4243 type 94 at 8
received 2 peer 0 tag 4243 type 94 at 16
received 2 peer 1 tag 4243 type 94 at 24
collective ed root -1
sent 2 peer 1 tag 4243 type ed
received 2 peer 0 tag 4243 type ed
received 2 peer 1 tag 4243 type ed
reduce 2 of 2
finalize, verbose 2
LINES
}

@test "commsub-empty prints nothing, commsub-checksum brings checksum, and neither loads PnMPI's runtime" {
    configure 'module status' 'module datatype' 'module commsub-empty' 'module commsub-checksum' \
        'argument verbose 2' 'module requests'
    preloaded 2 env LD_DEBUG=files LD_DEBUG_OUTPUT=loaded "$(program "$PROGRAMS/talk.c")"
    assert_status 0
    assert_equal "$(cat out.0 out.1)" ''
    assert_contains "$(grep -h 'calling init' loaded.*)" /checksum
    assert_lacks "$(grep -h 'calling init' loaded.*)" pnmpi-
}

@test "a second commsub tool beside the first is refused" {
    configure 'module commsub-empty' 'module commsub-print'
    preloaded 1 "$(program "$PROGRAMS/talk.c")"
    assert_failure
    assert_contains "$stderr" '.pnmpi.conf:2: commsub-print: only one commsub tool'
}
