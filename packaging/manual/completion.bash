# Bash completion for strata. It needs nothing of the package bash-completion.
# shellcheck shell=bash disable=SC2034 # the tables are used by name

# Usage: _strata_offer BEFORE WORD... Offers BEFORE + WORD for each that fits what is typed.
_strata_offer() {
    local word
    for word in "${@:2}"; do
        [[ $1$word != "$current"* ]] || COMPREPLY+=("$1$word")
    done
}

_strata_leave_to_shell() {
    compopt -o "$1" 2>/dev/null || true
}

# Usage: _strata_setting TABLE
_strata_setting() {
    local -n table=$1
    local choices
    if [[ $current == ?*=* ]]; then
        IFS='|' read -ra choices <<<"${table[${current%%=*}]-}"
        _strata_offer "${current%%=*}=" "${choices[@]}"
        [ ${#choices[@]} -gt 0 ] || _strata_leave_to_shell default
    else
        choices=("${!table[@]}")
        _strata_offer '' "${choices[@]/%/=}"
        _strata_leave_to_shell nospace
    fi
}

# The last item of a list, which is a name, or the path of a tool.
_strata_module() {
    local last=${current##*,} names
    if [[ $last == [./]* || $last == */* ]]; then
        mapfile -t names < <(compgen -d -S / -- "$last" || true
            compgen -f -- "$last" | grep -E '\.(so[.0-9]*|a|o)$')
        [[ ${names[0]-} != */ ]] || _strata_leave_to_shell nospace
        names=("${names[@]// /\\ }")
    else
        names=("${!modules[@]}")
    fi
    _strata_offer "${current%"$last"}" "${names[@]}"
}

# Usage: _strata_value PLACEHOLDER, as the help writes it.
_strata_value() {
    local choices
    case $1 in
    LIST | NAME) _strata_module ;;
    MODULE.OPTION=VALUE | M.O=VALUE) _strata_setting options ;;
    NAME=VALUE) _strata_setting analyses ;;
    DIR | FOLDER) _strata_leave_to_shell dirnames ;;
    MPI) _strata_offer '' mpich openmpi ;;
    *COMMAND | COMPILER)
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
        _strata_leave_to_shell filenames
        ;;
    *'|'*)
        IFS='|' read -ra choices <<<"$1"
        _strata_offer '' "${choices[@]}"
        ;;
    *) _strata_leave_to_shell default ;;
    esac
}

# Prints the subcommands, or with one, its flags.
_strata_names() {
    local key
    for key in "${!flags[@]}"; do
        if [ $# -eq 0 ]; then
            [[ $key != *" --help" ]] || echo "${key% *}"
        elif [[ $key == "$1 "* ]]; then
            echo "${key#* }"
        fi
    done
}

# Completes `current` after the given words, of which the first is the subcommand.
_strata_arguments() {
    local command=$1 word pending='' operand=${operands[$1]-} only_operands='' names
    for word in "${@:2}"; do
        if [ -n "$pending" ]; then
            pending=''
        elif [ "$word" = -- ]; then
            only_operands=yes
        elif [[ $word == -* ]]; then
            pending=${flags[$command $word]-}
        elif [[ $operand == *COMMAND || $operand == COMPILER ]]; then
            # The rest is another program's.
            _strata_leave_to_shell default
            return
        fi
    done
    if [ -n "$pending" ]; then
        _strata_value "$pending"
    elif [[ -z $only_operands && $current == --*=* ]]; then
        word=${current%%=*} current=${current#*=}
        _strata_value "${flags[$command $word]-}"
    elif [[ -z $only_operands && ($current == -* || -z $current && $operand == *COMMAND) ]]; then
        mapfile -t names < <(_strata_names "$command")
        [[ $operand != *COMMAND ]] || names+=(--)
        _strata_offer '' "${names[@]}"
    else
        _strata_value "$operand"
    fi
}

_strata() {
    # By "SUBCOMMAND FLAG", the placeholder of the flag's value.
    local -A flags=(
        # TABLE flags
    )
    local -A operands=(
        # TABLE operands
    )
    local -A modules=(
        # TABLE modules
    )
    # By option, its choices.
    local -A options=(
        # TABLE options
    )
    local -A analyses=(
        # TABLE analyses
    )

    # COMP_WORDS is also split at "=".
    local words=() current='' rest=${COMP_LINE:0:COMP_POINT} names i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if [[ $rest == [[:space:]]* ]]; then
            [ -z "$current" ] || words+=("$current")
            current='' rest=${rest#"${rest%%[![:space:]]*}"}
        fi
        current+=${rest:0:${#COMP_WORDS[i]}}
        rest=${rest:${#COMP_WORDS[i]}}
    done

    COMPREPLY=()
    if [[ ${#words[@]} -eq 1 && $current == -* ]]; then
        _strata_offer '' --help --version
    elif [[ ${#words[@]} -eq 1 || ${words[*]:1} == help ]]; then
        mapfile -t names < <(_strata_names)
        _strata_offer '' "${names[@]}"
    else
        _strata_arguments "${words[@]:1}"
    fi
    # The shell replaces only what follows the last "=".
    [[ $current != *=* || $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#"${current%=*}="}")
}

complete -F _strata strata
