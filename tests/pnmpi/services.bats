# PnMPI's service functions, hooks and messages.
# shellcheck disable=SC2154 # bats sets stderr

load lib

@test "each service function answers, or fails as specified and leaves its output alone" {
    tool asker asker.c
    configure 'module asker' 'argument key two words' 'argument key later' 'module asker' \
        'module asker' 'pcontrol on' 'stack full' 'argument key of a stack' 'module asker' 'stack empty'
    play
    assert_output 'self 0: pcontrol 1, key two words' 'self 1: pcontrol 0, key missing' \
        'self 2: pcontrol 1, key missing' 'self 4: pcontrol 0, key missing' \
        'GetModuleByName("twin", &n): Success, 1' \
        'GetModuleByName(cut, &n): Success, 0' \
        'GetModuleByName("replaced", &n): Module not found, 77' \
        'GetModuleByName("asker", &n): Module not found, 77' \
        'GetStackByName("full", &n): Success, 4' \
        'GetStackByName("empty", &n): Success, 6' \
        'GetStackByName("default", &n): Stack not found, 77' \
        'GetPcontrol(0, &n): Success, 1' \
        'GetPcontrol(1, &n): Success, 0' \
        'GetPcontrol(6, &n): Module not found, 77' \
        'GetPcontrol(-1, &n): Module not found, 77' \
        '1 count/i: service 0, 101; global -5, 77' \
        '1 count/p: service 0, 1; global -5, 77' \
        '1 count/I: service -6, 77; global -5, 77' \
        '4 self/i: service -4, 77; global 0, 4' \
        '4 self/l: service -4, 77; global -6, 77' \
        '3 count/i: service -4, 77; global -5, 77' \
        '999 count/i: service -3, 77; global -3, 77' \
        '0 key: argument 0, two words' \
        '3 key: argument 0, of a stack' \
        '1 key: argument -7, untouched' \
        '-1 key: argument -3, untouched' \
        "Unknown; Success; Failure; Can't allocate memory; Module not found; Service not found; $(
        )Global not found; Signatures don't match; Argument not found; Stack not found; Unknown; $(
        )Service not implemented"
    assert_contains "$stderr" 'was cut to 255 characters'
}

@test "hooks run phase by phase in file order, also without MPI_Init, and CallHook calls the next" {
    tool hooked hooked.c
    tool plain plain.c
    configure 'module hooked' 'module plain' 'module hooked' 'module hooked' 'stack other' 'module hooked'
    play init barrier finalize
    assert_output 'PNMPI_'{RegistrationPoint,Init}' '{0,2,3,5} 'init:' 'barrier:' \
        {'once 2','relay '{2,3,5},'back at 0'}' in MPI' '' 'finalize:' \
        'PNMPI_'{Fini,UnregistrationPoint}' '{0,2,3,5}' after MPI'

    job "$PNMPI" -m . "$(steps)"
    assert_output 'PNMPI_'{RegistrationPoint,Init,Fini,UnregistrationPoint}' '{0,2,3,5}
}

@test "a module learns the program's call and its return address, in C and Fortran" {
    tool locator locator.c
    tool plain plain.c
    configure 'module plain' 'module locator'
    play init barrier finalize
    assert_output ' nothing from nowhere' "init: library's Init from steps" \
        'barrier: plain Barrier from steps' 'finalize:' ' nothing from nowhere'

    job "$MPIRUN" -n 1 "$PNMPI" -q -m . "$(program tests/pnmpi/programs/steps.F90)"
    assert_contains "$output" " library's Init from steps plain Barrier from steps"
}

@test "rank 0 prints the banner once, and debug output follows its variables" {
    tool talker talker.c
    tool plain plain.c
    configure 'module talker' 'argument colour deep blue' 'stack other' 'module plain'
    job "$MPIRUN" -n 2 "$PNMPI" -m . -d modules -n 1 "$(steps)" init barrier finalize
    assert_status 0
    assert_lines "$output" 'Loaded modules:' 1
    assert_lines "$output" '[talker] early 100%' 2
    assert_lines "$output" '[PnMPI] Loading module plain' 2
    assert_lines "$output" 'bit' 1
    assert_contains "$output" '1: [talker] second bit'
    assert_equal "$(grep talker <<<"$stderr" | sort)" "$(printf '%s: [talker] warning text\n' 0 1)"

    # Alone, as another rank's lines may come in between.
    job "$MPIRUN" -n 1 "$PNMPI" -m . "$(steps)" init finalize
    assert_contains "$output" "$(printf '%s\n' ' Application:' '  MPI interface: C' '' \
        ' Global settings:' '  Pcontrol: 5' '' ' Loaded modules:' '  Stack default:' \
        '    talker (registered as: chatty) (Pcontrol: 1)' '      Arguments:' \
        '        colour: deep blue' '      Services:' '        talk (signature: ip)' \
        '      Globals:' '        number (i)' '  Stack other:' '    plain')"
}

@test "under Strata's own name there is no banner, and calls are traced only on request" {
    tool talker talker.c
    configure 'module ./talker'
    preloaded 1 "$(steps)" init barrier finalize
    assert_output init: barrier: finalize:
    assert_contains "$stderr" '[talker] warning text'

    job "$MPIRUN" -n 1 "$PNMPI" -q -d call "$(steps)" init exchange wtick finalize
    assert_status 0
    assert_contains "$output" $'[PnMPI] Entering MPI_Sendrecv\n[PnMPI] Leaving MPI_Sendrecv'
    assert_contains "$output" "Calling PNMPI_RegistrationPoint hook in module './talker'"
}

@test "PNMPI_Error ends the process before MPI is up, and the whole job later" {
    local source=tests/pnmpi/modules/talker.c
    tool talker talker.c
    configure 'module talker' 'argument fail yes'
    job "$PNMPI" -m . "$(steps)" init
    assert_status 1
    assert_equal "$stderr" "[talker] PNMPI_RegistrationPoint:$(line_of $source 'early error'): told to fail"

    configure 'module talker'
    job env PNMPI_DBGNODE=-1 "$PNMPI" -m . "$(steps)" init
    assert_status 1
    assert_contains "$stderr" "PNMPI_DBGNODE must be a rank, from 0, and not '-1'"

    job "$MPIRUN" -n 2 "$PNMPI" -q -m . "$(steps)" init 7 barrier finalize
    assert_status 1
    assert_contains "$stderr" "1: [talker] MPI_Send:$(line_of $source 'late error'): tag 7"
}
