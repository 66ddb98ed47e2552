#!/usr/bin/env bats
# Which chain a configuration or a --with list gives.
# bats file_tags=once
# shellcheck disable=SC1112,SC2088 # curly quotes and a tilde are what the files must hold

load ../lib/common
load lib

@test "entries are numbered in order, stacks too, and only entry 0 hears Pcontrol unasked" {
    tool a.so
    configure 'module a' 'module a' 'argument k first  value' 'argument k second' \
        'globalpcontrol off' 'stack row' 'argument s 1' 'module a' 'pcontrol' 'bypass off' \
        'globalpcontrol typed 7 pointer'
    run "$STRATA" config
    assert_status 0
    assert_equal "$output" "file $PWD/.pnmpi.conf
globalpcontrol typed 7 pointer

stack default
    0  a  (tool, pcontrol on)
       $PWD/a.so
    1  a  (tool)
       $PWD/a.so
       k = first value

stack row
       s = 1
    3  a  (tool, pcontrol on, bypass off)
       $PWD/a.so"
}

@test "every Pcontrol mode of PnMPI is accepted" {
    for mode in int off on pmpi pnmpi mixed 'typed 1 int' 'typed -2 long' 'typed 3 double'; do
        configure "globalpcontrol $mode"
        assert_contains "$("$STRATA" config)" "globalpcontrol $mode"
    done
}

@test "the file is PNMPI_CONF, else one of three names here, else at home, else the default preset" {
    assert_contains "$("$STRATA" config)" "with default"
    for file in "$HOME"/.pnmpi{_,-,.}conf "$PWD"/.pnmpi{_,-,.}conf; do
        touch "$file"
        assert_equal "$(PNMPI_CONF='' "$STRATA" config | head -n 1)" "file $file"
    done
    touch named
    assert_equal "$(PNMPI_CONF=named "$STRATA" config | head -n 1)" "file named"
    assert_equal "$(PNMPI_CONF=/dev/null chain)" ""
}

@test "names are looked up in PNMPI_LIB_PATH in order, before the built-in modules" {
    tool one/x.so && tool two/x.so && tool two/sub/y.so && tool two/profile.so
    configure 'module x' 'module sub/y' 'module profile'
    PNMPI_LIB_PATH=missing::one:$PWD/two run "$STRATA" config
    assert_equal "$(grep -o '/here/[a-z/]*\.so$' <<<"${output//$PWD//here}" | xargs)" \
        "/here/one/x.so /here/two/sub/y.so /here/two/profile.so"
}

@test "a path is relative to the file's folder, then to the working directory" {
    tool etc/t.so && tool t.so && tool here.so && tool "$HOME/h.so" && tool libv.so.1
    printf 'module %s\n' ./t.so here '~/h' "$PWD/t" libv.so.1 >etc/c.conf
    assert_equal "$("$STRATA" config etc/c.conf | grep '^ */' | xargs)" \
        "$PWD/etc/t.so $PWD/here.so $HOME/h.so $PWD/t.so $PWD/libv.so.1"
}

@test "paths may hold spaces, quotes of any kind, apostrophes and a quoted #" {
    tool 'my  tools/t.so' && tool "Bob’s #1/t.so"
    for line in 'my  tools/t.so # why' '"my  tools/t.so"# why' "'my  tools/t'" '“my  tools/t.so”' \
        '„my  tools/t.so“' '"Bob’s #1/t.so"' "‘Bob’s #1/t.so’"; do
        configure "module $line"
        run "$STRATA" config
        assert_status 0
        assert_lines "$output" "       $PWD/" 1
    done
}

@test "a file as people save it works like a clean one" {
    tool 'café x/t.so'
    printf '%s\n' '# tools' 'module "café x/t.so"' 'argument out a b' 'module profile' \
        'argument phases 8' 'pcontrol on' >clean
    expected=$("$STRATA" config /dev/stdin <clean)
    assert_contains "$expected" "phases = 8"
    same() { assert_equal "$("$STRATA" config /dev/stdin)" "$expected"; }

    sed 's/$/\r/' clean | same
    tr '\n' '\r' <clean | same
    head -c -1 clean | same
    sed '1s/^/\xef\xbb\xbf/' clean | same
    for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32 LATIN1; do
        sed 's/$/\r/' clean | iconv -f UTF-8 -t $encoding | same
    done
    sed '1s/^/\xef\xbb\xbf/' clean | iconv -f UTF-8 -t UTF-16BE | same
    for blank in '\t' '\xc2\xa0' '\xa0' '\xe2\x80\xaf' '\xe3\x80\x80' '\xe2\x80\x8b \xef\xbb\xbf'; do
        LC_ALL=C sed "s/ /$blank/; s/^/$blank/; s/\$/$blank/" clean | same
    done
    sed 's/module/Module/; s/argument phases/ARGUMENT Phases/; s/ on/ ON/; s/profile/Profile/' clean | same
    sed 's/$/ # "why" it is so/' clean | same
    sed 's/profile/pro\xe2\x80\x8bfile/' clean | same
}

@test "a provider stands below its last user, once per run of modules" {
    tool t.so
    module p && module plain
    module a '.needs = "p"'
    module essential '.flags = STRATA_MODULE_ESSENTIAL'
    module router '' -DSWITCH
    configure 'module a' 'module plain' 'module a' 'module plain' 'module t' 'module a' \
        'module essential' 'module a' 'module router' 'argument stacks s' 'module a' 'stack s' 'module a'
    assert_equal "$(chain)" "a plain a +p plain t a +p essential a +p router a +p [s] a +p"
    assert_contains "$("$STRATA" config)" "essential  (module, bypass off)"

    configure 'module a' 'module plain' 'module p' 'module t' 'module a'
    assert_equal "$(chain)" "a plain p t a +p"
}

@test "providers of providers stand below all their users, and some exist once per process" {
    tool t.so
    module single '.scope = STRATA_SCOPE_PROCESS'
    module low && module high '.needs = "low single"'
    module a '.needs = "low high"' && module b '.needs = "high"'
    configure 'module a' 'module b' 'module t' 'module b'
    assert_equal "$(chain)" "a b +high +low +single t b +high +low"
    configure 'module b' 'stack s' 'module single'
    assert_equal "$(chain)" "b +high +low [s] single"
}

@test "--with puts tools first and modules by their order, and names a built-in once" {
    tool t.so && tool u.so
    mkdir lib && cd lib
    module early '.order = -1000000' && module late '.order = 1000000'
    cd ..
    export PNMPI_LIB_PATH=lib
    layers=$(chain --with 'late,profile,./u.so, default,t.so,early,late' --with verify,./u.so)
    [[ $layers == "./u.so t.so ./u.so early "*" late" ]]
    assert_equal "$(grep -ow profile <<<"$layers")" profile
    assert_lines "$("$STRATA" config --with t.so,t.so)" "(tool, pcontrol on)" 2
}

@test "under --with, profile leaves out the calls of tools above it unless asked" {
    tool t.so
    assert_contains "$("$STRATA" config --with profile,t.so)" "tool-calls = off"
    assert_contains "$("$STRATA" config --with profile,t.so --set profile.tool-calls=on)" "tool-calls = on"
    assert_contains "$("$STRATA" config --with profile)" "tool-calls = on  (default)"
}

@test "a preset may be a module line" {
    configure 'module default'
    assert_equal "$(chain)" "$(chain --with default)"
}

@test "--set overrides the file in every instance, in providers and in tools" {
    tool lib/libt.so.2
    module p && module a '.needs = "p"'
    configure 'module a' 'argument after 1s' 'module a' 'module lib/libt.so.2'
    run "$STRATA" config --set a.after=9s --set a.after=2m --set p.action=abort \
        --set 'libt.list=1,2 %2C=x' --set lib/libt.so.2.dotted.key=
    assert_status 0
    assert_lines "$output" "after = 2m" 2
    assert_lines "$output" "action = abort" 1
    assert_lines "$output" "list = 1,2 %2C=x" 1
    assert_lines "$output" 'dotted.key = ""' 1
}

@test "a thin library whose dependency holds the wrappers is a tool" {
    tool libreal.so
    cc -shared -x c /dev/null -Wl,--no-as-needed -L. -lreal -o thin.so
    assert_equal "$(chain --with ./thin.so)" ./thin.so
}

@test "a module from older headers, with a shorter descriptor, is read no further" {
    module old '.needs = "missing"' -DSIZE='offsetof(strata_module_t, needs)'
    assert_equal "$(chain --with ./old.so)" ./old.so
}
