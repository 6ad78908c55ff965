# shellcheck shell=bash
# Completion for gpustamp. The build appends the tables that it asks:
#   _gpustamp_verbs            sets verbs
#   _gpustamp_verb VERB        sets options, and program if the verb starts one
#   _gpustamp_option VERB NAME sets takes (flag, word, list, path or text; empty for a switch) and words

_gpustamp_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_gpustamp_files() {
    compopt -o filenames 2>/dev/null
    _gpustamp_offer "${2:--f}" -- "$1"
}

_gpustamp_value() {
    case $takes in
    path) _gpustamp_files "$1" ;;
    list) _gpustamp_offer -P "${1%"${1##*,}"}" -W "$words" -- "${1##*,}" ;;
    flag | word) _gpustamp_offer -W "$words" -- "$1" ;;
    esac
}

_gpustamp_operand() {
    # Before --, top takes a trace.
    if [[ $program && ! $operands && ($verb != top || $ended) ]]; then
        _gpustamp_files "$1" -c
    else
        _gpustamp_files "$1"
    fi
}

_gpustamp() {
    local current=${COMP_WORDS[COMP_CWORD]} verb=${COMP_WORDS[1]}
    local verbs='' options='' program='' takes='' words='' operands='' ended='' attached='' word i
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $verb == help ]]; then
        _gpustamp_verbs
        _gpustamp_offer -W "$verbs --help --version" -- "$current"
        return
    fi
    _gpustamp_verb "$verb"
    # Bash makes three words of --name=value.
    for ((i = 2; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $takes && $word == = ]]; then
            attached=1
        elif [[ $takes && ($takes != flag || $attached || $word == [01]) ]]; then
            takes='' attached=''
        elif [[ ! $ended && $word == -* ]]; then
            takes=''
            [[ $word == -- ]] && ended=1
            _gpustamp_option "$verb" "$word"
        else
            takes='' operands=1 ended=${ended:-$program}
        fi
    done
    [[ $takes && $current == = ]] && attached=1 current=''
    if [[ $takes && ($takes != flag || $attached) ]]; then
        _gpustamp_value "$current"
    elif [[ ! $ended && $current == -* ]]; then
        _gpustamp_offer -W "$options" -- "$current"
    else
        _gpustamp_operand "$current"
    fi
}

complete -F _gpustamp gpustamp
