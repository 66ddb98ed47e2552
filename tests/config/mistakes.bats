#!/usr/bin/env bats
# Each mistake in a configuration gets one message, with its place, its cause and a suggestion.
# bats file_tags=once
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load lib

# Usage: mistake LINES CAUSE HINT. The lines are separated by "|".
mistake() {
    tr '|' '\n' <<<"$1" >c.conf
    refused "c.conf:$2" "$3" c.conf
}

@test "an unknown keyword, module, preset, option, choice or mode gets the nearest name" {
    module a
    tool lib/libmpiP.so
    mistake '# one||modlue a' "3: unknown keyword 'modlue'" "did you mean 'module'?"
    mistake 'module a|arg after 1' "2: unknown keyword 'arg'" "did you mean 'argument'?"
    mistake 'profile' "1: unknown keyword 'profile'" "did you mean 'module profile'?"
    mistake 'xyzzy' "1: unknown keyword" "the keywords are: module, argument"
    mistake 'module profiel' "1: unknown module 'profiel'" "did you mean 'profile'?"
    mistake 'module xyzzy' "1: unknown module 'xyzzy'" "strata modules"
    mistake 'module lib/libmpip.so' "1: cannot use the tool" "did you mean 'lib/libmpiP.so'?"
    mistake 'module a|argument aftr 5s' "2: a: unknown option 'aftr'" "did you mean 'after'?"
    mistake 'module a|argument action abrot' "2: a: bad value 'abrot'" "did you mean 'abort'?"
    mistake 'globalpcontrol mixd' "1: unknown Pcontrol mode" "did you mean 'mixed'?"
    mistake 'globalpcontrol typed 3 pointr' "1: unknown Pcontrol type" "did you mean 'pointer'?"
    refused "--with: unknown module 'verfy'" "did you mean 'verify'?" --with verfy
}

@test "a bad value or a malformed line says what is expected" {
    module a
    mistake 'module a|argument after soon' "2: a: bad value 'soon' for option 'after'" "a duration"
    mistake 'module a|argument after 1|argument after -1' "3: a: bad value '-1'" "a duration"
    mistake 'module a|argument after = 1' "2: a: bad value" "leave out the '='"
    mistake 'module a|argument after=1' "2: 'argument' is incomplete" "argument KEY VALUE"
    mistake 'module a|pcontrol maybe' "2: 'pcontrol' has the bad value 'maybe'" "pcontrol off"
    mistake 'module a|bypass on off' "2: 'bypass' has too many words" "bypass off"
    mistake 'module # a' "1: 'module' is incomplete" "module NAME"
    mistake 'module "a' "1: 'module' has a quote that is never closed" "module NAME"
    mistake 'module a profile' "1: unknown module 'a profile'" "one module per line"
    mistake 'argument after 1|module a' "1: 'argument' does not follow a 'module'" "move it"
    mistake 'module default|argument x 1' "2: a preset takes no arguments" "--set MODULE.x"
    mistake 'globalpcontrol typed 3' "1: 'globalpcontrol' is incomplete" "typed LEVEL TYPE"
    mistake 'globalpcontrol typed 9999999999 int' "1: bad Pcontrol level" "a whole number"
}

@test "lines are counted alike whatever ends them" {
    printf '# a\r\n\r# b\n\r\noops' | iconv -t UTF-16 >c.conf
    refused "c.conf:5: unknown keyword 'oops'" "keywords" c.conf
}

@test "stacks have distinct names, exist and form no loop" {
    module s '' -DSWITCH
    mistake 'stack default' "1: 'default' is the name of the stack" "another name"
    mistake 'stack a|stack a' "2: there is already a stack 'a', on line 1" "another name"
    mistake 'module s' "1: s: the option 'stacks' is required" "add 'argument stacks VALUE'"
    mistake 'module s|argument stacks colum|stack column' "2: s: unknown stack 'colum'" "'column'?"
    mistake 'module s|argument stacks default' "2: s: the stack 'default' leads back" "does not lead"
    mistake 'stack a|module s|argument stacks b|stack b|module s|argument stacks a' \
        "6: s: the stack 'a' leads back here" "does not lead to 'b'"
    mistake 'module s|argument stacks a b|argument sizes 4|stack a|stack b' \
        "3: s: 'sizes' has 1 item, but 'stacks' has 2" "one item of 'sizes' for each"
    configure 'module s' 'argument stacks a "b c"' 'argument sizes 4, 8' 'stack a' 'module s' \
        'argument stacks "b c"' 'stack "b c"'
    "$STRATA" config
}

@test "a named file that is missing, or is no text file, is refused at once" {
    touch .pnmpi.conf
    mkfifo silent
    refused "gone.conf: cannot read the configuration: No such file" "--config" gone.conf
    PNMPI_CONF=gone.conf refused "gone.conf: cannot read" "PNMPI_CONF"
    refused "/dev/zero: this is a device" "text file" /dev/zero
    refused ".: this is a directory" "text file" .
    refused "silent: nothing was written to this pipe" "file" silent
    refused "this is not a text file" "--with" "$(library tests/config/programs/tool.c)"
}

@test "the limits on a file, a line and the entries are stated, and nothing is cut" {
    tool t.so
    yes '# comment' | head -c 1048576 >c.conf
    "$STRATA" config c.conf
    echo >>c.conf
    refused "c.conf: the file is larger than the limit of 1 MiB" "check" c.conf
    refused "larger than the limit of 1 MiB" "check" <(yes '# for ever')

    value=$(printf '%08181d' 7)
    configure 'module t' "argument k $value"
    assert_contains "$("$STRATA" config)" "k = $value"
    mistake "module t|argument k ${value}0" "2: the line is longer than the limit of 8192" "one command"
    yes 'module t' | head -n 1025 >c.conf
    refused "c.conf:1025: more than the limit of 1024 modules" "remove" c.conf
}

@test "a file that is no tool is named for what it is" {
    echo 'int answer(void) { return 42; }' >other.c
    cc -shared -fPIC other.c -o other.so
    cc -c other.c && ar rc other.a other.o
    tool t.so && head -c 2000 t.so >cut.so
    mistake 'module ./gone.so' "1: cannot use the tool './gone.so': No such file" "$PWD/gone.so"
    mistake 'module /tmp' "1: cannot use the tool '/tmp': it is a directory" "check the path"
    mistake 'module other.so' "1: $PWD/other.so is not an MPI tool" "C linkage"
    mistake 'module other.c' "1: $PWD/other.c is not" "-shared"
    mistake 'module other.o' "1: $PWD/other.o is" "-shared"
    mistake 'module other.a' "1: $PWD/other.a is" "--whole-archive"
    mistake 'module cut.so' "1: $PWD/cut.so is" "-shared"
    mistake "module $LIBSTRATA" "1: $LIBSTRATA is Strata's own library" "leave it out"
    mistake "module $MPILIB" "1: $MPILIB is an MPI library" "leave it out"
}

@test "a descriptor is not trusted" {
    module m '' -DABI=99
    mistake 'module m' "1: $PWD/m.so was built for module ABI 99" "rebuild"
    module m '' -DSIZE=4000000000U
    mistake 'module m' "1: $PWD/m.so has a bad STRATA_MODULE: its size is wrong" "rebuild"
    module m '' -DOFFSET=-4UL
    refused "option 'stray' lies outside config_size" "rebuild" c.conf
    module m '' -DOFFSET=4
    refused "option 'stray' shares its field" "rebuild" c.conf
    module m '.config_size = -1UL'
    refused "config_size is above 1 MiB" "rebuild" c.conf
}

@test "a provider that is missing, or a cycle of them, is reported" {
    module a '.needs = "b"'
    mistake 'module a' "1: a needs the module 'b', which cannot be found" "PNMPI_LIB_PATH"
    module b '.needs = "c"' && module c '.needs = "b"'
    mistake 'module a' "1: modules need each other in a cycle: a -> b -> c -> b" "needs"
}

@test "a setting must name a module of the chain and one of its options" {
    module a
    refused "--set: 'profil' is not in the chain" "did you mean 'profile'?" --set profil.phases=4
    refused "--set: 'profile' is not in the chain" "add it to --with" --with a --set profile.phases=4
    refused "--set: profile: unknown option 'phase'" "did you mean 'phases'?" --set profile.phase=4
    refused "--set: profile: bad value 'many'" "a whole number" --set profile.phases=many
    refused "--set: 'phases=4' is not of the form MODULE.OPTION=VALUE" "strata modules" --set phases=4
    refused "--with: the list is empty" "name modules" --with ,
}

@test "modules built for different MPIs are refused, naming both" {
    module m '.mpi = "mpich"' && module o '.mpi = "openmpi"'
    refused "o.so was built for Open MPI, but the program uses MPICH" "mpicc" --with o --mpi mpich
    refused "o.so was built for Open MPI, but $PWD/m.so for MPICH" "mpicc" --with m,o
    "$STRATA" config --with o,profile
}

@test "an installation that lacks the program's MPI says so" {
    mkdir -p one/bin one/lib/strata
    cp "$STRATA" one/bin
    cp -r "$BUILD/lib/strata/$MPI" one/lib/strata
    other=$([ "$MPI" = mpich ] && echo openmpi || echo mpich)
    STRATA=one/bin/strata refused "but not for" "MPICC=" --with profile --mpi "$other"
    assert_contains "$stderr" "MPICH"
    assert_contains "$stderr" "Open MPI"
}
